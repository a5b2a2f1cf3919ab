#include "sim/clash.h"

#include <string.h>

enum { CHUNK_LEAVES = 16, TANGLE_STEPS = 8 };

// Returns how many there are, and fills them in if there is room already.
static int lay_out_chunks(Clash *clash) {
    const Features *features = &clash->features;
    int count = 0;
    for (int i = 0; i < features->part_count; i++) {
        for (Kind kind = VERTICES; kind <= (i < features->cloth_count ? EDGES : VERTICES); kind++) {
            const Tree *tree = &features->parts[i].trees[kind];
            int end = tree->first_leaf + tree->leaf_count;
            for (int first = tree->first_leaf; first < end; first += CHUNK_LEAVES, count++) {
                if (clash->chunks)
                    clash->chunks[count] = (Chunk){
                        .leaves = {first, min_int(first + CHUNK_LEAVES, end)}, .kind = kind};
            }
        }
    }
    return count + 1; // the last has no pairs, and takes what tangles and planes add
}

static void look_for_tangles(Clash *clash, Isa isa) {
    int before = clash->tangles.count;
    clash->tangles.count = 0;
    Intersections found = tangles_find(clash, &clash->tangles, isa);
    tangles_mark_knots(clash);
    if (clash->step == 0)
        clash->at_start = found;
    else if (found.count > 0 && before == 0 && (clash->gave_up || clash->step > TANGLE_STEPS))
        clash_note_breach(clash, found.place, clash->gave_up); // sooner, it started in touch
    clash->unsure = clash->gave_up = false;
    clash->out_of_memory |= clash->tangles.failed;
}

bool clash_build(Sim *sim) {
    Arena *arena = &sim->arena;
    Clash *clash = sim->clash = ARENA_NEW(arena, Clash, 1);
    if (!clash || !features_build(&clash->features, sim, arena))
        return false;
    const Body *first = clash->features.parts->body;
    int count = clash->features.point_count;
    int chunk_count = lay_out_chunks(clash);
    clash->rounds = sim->spec->contact_steps;
    clash->substeps = first->cloth->pace.rounds * first->cloth->pace.substeps / clash->rounds;
    clash->substep_seconds = first->substep_seconds;
    clash->chunks = ARENA_NEW(arena, Chunk, chunk_count);
    Float4 **arrays[] = {&clash->listed_at, &clash->velocity, &clash->horizon,
                         &clash->motion,    &clash->loads,    &clash->ways};
    for (int i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = ARENA_NEW(arena, Float4, count);
    clash->is_pressed = ARENA_NEW(arena, bool, count);
    clash->is_held = ARENA_NEW(arena, bool, count);
    clash->zones = ARENA_NEW(arena, Zone, count);
    clash->knots = ARENA_NEW(arena, uint8_t, count);
    if (arena->failed)
        return false;
    clash->chunk_count = lay_out_chunks(clash);
    look_for_tangles(clash, isa_best());
    clash->features.fitted = true;
    return !clash->out_of_memory;
}

void clash_free(Clash *clash) {
    if (!clash)
        return;
    for (Chunk *chunk = clash->chunks; chunk && chunk < clash->chunks + clash->chunk_count;
         chunk++) {
        ARRAY_FREE(&chunk->blocks);
        ARRAY_FREE(&chunk->presses);
        ARRAY_FREE(&chunk->hits);
    }
    ARRAY_FREE(&clash->memories);
    ARRAY_FREE(&clash->pressed);
    ARRAY_FREE(&clash->zoned);
    ARRAY_FREE(&clash->tangles);
}

static double round_time(const Sim *sim, int64_t step, int round) {
    int rounds = sim->clash->rounds;
    int64_t whole_steps = step + round / rounds;
    return ((double)whole_steps + (double)(round % rounds) / rounds) * sim->spec->step_seconds;
}

void clash_resume(Sim *sim) {
    Clash *clash = sim->clash;
    features_place_colliders(&clash->features, round_time(sim, sim->steps, 0), false);
    features_place_cloths(&clash->features, 0);
    for (int i = 0; i < clash->features.cloth_count && sim->steps > 0;
         i++) // as the last substep left them
        handles_let_go(clash->features.parts[i].body,
                       round_time(sim, sim->steps, 0) - clash->substep_seconds);
    tangles_mark_knots(clash);
}

// Makes the last round's end this one's start, and guesses its end.
static void look_ahead(Clash *clash, double end_time) {
    Features *features = &clash->features;
    for (const ClashPart *part = features->parts; part < features->parts + features->part_count;
         part++) {
        if (part->moves)
            memcpy(features->start + part->first_point, features->end + part->first_point,
                   (size_t)part->point_count * sizeof(Float4));
        const Body *body = part->body;
        float scale = body ? (float)(1 / body->unit_mass) : 0;
        for (int slot = 0; body && slot < part->point_count; slot++)
            features->lightness[part->first_point + slot] =
                body->mobility[slot] * scale / fmaxf(body->mass[slot], 1e-20F);
    }
    features_place_colliders(features, end_time, false);
    features_place_cloths(features, clash->substeps);
    clash->age++;
}

static void take_substeps(Clash *clash, int count, double time, Isa isa, const Worker *worker) {
    for (int i = 0; i < clash->features.cloth_count; i++) {
        Body *body = clash->features.parts[i].body;
        if (body->cloth->is_fabric)
            shell_take_substeps(body, count, isa, worker);
        else
            springs_take_substeps(body, count, time, isa, worker);
    }
}

static void find_presses(Clash *clash, Isa isa, const Worker *worker) {
    pairs_update(clash, isa, worker);
    for (int i = worker->index; i < clash->chunk_count; i += worker->count)
        ISA_PICK(pairs_find_presses, isa)(clash, &clash->chunks[i]);
    team_barrier(worker);
    if (worker->index == 0) {
        tangles_press(clash, &clash->chunks[clash->chunk_count - 1].presses);
        presses_begin(clash);
    }
    team_barrier(worker);
}

// Returns false if some position is not finite.
static bool take_round(Clash *clash, double time, double end_time, Isa isa, const Worker *worker) {
    const ClashPart *cloths = clash->features.parts;
    for (int i = 0; i < clash->features.cloth_count; i++) {
        if (cloths[i].body->cloth->is_fabric)
            shell_open_round(cloths[i].body, time, isa, worker);
    }
    if (worker->index == 0)
        look_ahead(clash, end_time);
    find_presses(clash, isa, worker);
    int together = clash->pressed.count > 0 ? 1 : clash->substeps;
    for (int i = 0; i < clash->substeps; i += together) {
        take_substeps(clash, together, time + i * clash->substep_seconds, isa, worker);
        if (worker->index == 0)
            presses_apply(clash, i + together == clash->substeps);
        team_barrier(worker);
    }
    bool finite = true;
    for (int i = 0; i < clash->features.cloth_count; i++) {
        if (cloths[i].body->cloth->is_fabric)
            shell_close_round(cloths[i].body, isa, worker);
        finite &= !cloths[i].body->diverged;
    }
    if (finite)
        guard_round(clash, isa, worker);
    return finite;
}

void clash_step(Sim *sim, int64_t step, Isa isa, const Worker *worker) {
    Clash *clash = sim->clash;
    if (worker->index == 0)
        clash->step = step + 1;
    for (int i = 0; i < clash->rounds; i++) {
        if (!take_round(clash, round_time(sim, step, i), round_time(sim, step, i + 1), isa, worker))
            return;
    }
    bool due = (step + 1) % TANGLE_STEPS == 0;
    if (worker->index == 0 &&
        (clash->gave_up || (due && (clash->unsure || clash->tangles.count > 0))))
        look_for_tangles(clash, isa);
    team_barrier(worker);
}
