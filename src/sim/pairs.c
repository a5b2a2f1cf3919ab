// Decides when pairs must be listed again, and for how long.
#include "sim/clash.h"

enum { LONGEST_LIFETIME = 4096 }; // rounds

static const float LONGEST_PATH = 1.5F; // spacings that any point may cover in a list's life
static const float LEEWAY_USED = 0.9F;  // the rest covers rounding

static bool is_covered(const Clash *clash) {
    const Features *features = &clash->features;
    bool covered = clash->age <= clash->lifetime;
    for (const ClashPart *part = features->parts;
         covered && part < features->parts + features->part_count; part++) {
        float max = LEEWAY_USED * part->leeway * LEEWAY_USED * part->leeway;
        for (int i = part->first_point; part->moves && i < part->first_point + part->point_count;
             i++) {
            Float4 stray =
                features->end[i] - clash->listed_at[i] - clash->velocity[i] * (float)clash->age;
            covered &= float4_dot(stray, stray) <= max;
        }
    }
    return covered;
}

// Each point is expected to go on as it does in this round, for about twice as long as the last
// list held.
static void forecast(Clash *clash) {
    const Features *features = &clash->features;
    float fastest = 1e-30F; // squared
    for (int i = 0; i < features->point_count; i++) {
        clash->listed_at[i] = features->start[i];
        clash->velocity[i] = features->end[i] - features->start[i];
        float squared = float4_dot(clash->velocity[i], clash->velocity[i]);
        fastest = squared > fastest ? squared : fastest;
    }
    clash->lifetime = (int)clamp(LONGEST_PATH * features->spacing / sqrtf(fastest), 1,
                                 min_int(2 * clash->age + 2, LONGEST_LIFETIME));
    clash->age = 1;
    for (int i = 0; i < features->point_count; i++)
        clash->horizon[i] = clash->listed_at[i] + clash->velocity[i] * (float)clash->lifetime;
}

void pairs_update(Clash *clash, Isa isa, const Worker *worker) {
    if (worker->index == 0) {
        clash->stale = !is_covered(clash);
        if (clash->stale)
            forecast(clash);
    }
    team_barrier(worker);
    if (!clash->stale)
        return;
    features_fit(&clash->features, clash->listed_at, clash->horizon, true, isa, worker);
    // A thread keeps to its own chunks in the stages that follow, so it need not wait for the
    // others.
    for (int i = worker->index; i < clash->chunk_count; i += worker->count)
        ISA_PICK(pairs_list, isa)(clash, &clash->chunks[i]);
}
