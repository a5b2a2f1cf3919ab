#include "sim/interpolation.h"

#include <string.h>

static Range particles_of(const Cloth *cloth) {
    return (Range){cloth->first_particle, cloth->first_particle + cloth->slot_count};
}

enum { COLUMNS = 6 };

static float *column_of(ParticleState state, int column) {
    return (float *[COLUMNS]){state.position.x, state.position.y, state.position.z,
                              state.velocity.x, state.velocity.y, state.velocity.z}[column];
}

static ParticleState live(const Sim *sim) {
    return (ParticleState){sim->particles.position, sim->particles.velocity};
}

static void copy(ParticleState to, ParticleState from, const Island *island) {
    for (int i = 0; i < island->cloth_count; i++) {
        Range run = particles_of(island->cloths[i]);
        for (int k = 0; k < COLUMNS; k++)
            memcpy(column_of(to, k) + run.begin, column_of(from, k) + run.begin,
                   (size_t)(run.end - run.begin) * sizeof(float));
    }
}

void interpolation_keep_start(const Sim *sim, const Island *island) {
    copy(sim->ends[0], live(sim), island);
}

void interpolation_swap_start(const Sim *sim, const Island *island) {
    copy(sim->ends[1], live(sim), island);
    copy(live(sim), sim->ends[0], island);
    copy(sim->ends[0], sim->ends[1], island);
}

static void blend(const Sim *sim, Range run, float fraction) {
    for (int k = 0; k < COLUMNS; k++) {
        const float *start = column_of(sim->ends[0], k);
        float *values = column_of(live(sim), k);
        for (int i = run.begin; i < run.end; i++)
            values[i] = start[i] + (values[i] - start[i]) * fraction;
    }
}

void interpolation_apply(const Sim *sim) {
    FOR_EACH_ISLAND (island, &sim->islands) {
        int64_t now = island_tick_at(island, sim->steps);
        island->is_interpolated = island->last_tick <= now && now < island->tick;
        if (!island->is_interpolated)
            continue;
        copy(sim->ends[1], live(sim), island);
        for (int i = 0; i < island->cloth_count && !island_is_stepwise(island); i++)
            blend(sim, particles_of(island->cloths[i]),
                  (float)(now - island->last_tick) / (float)(island->tick - island->last_tick));
    }
}

void interpolation_undo(const Sim *sim) {
    FOR_EACH_ISLAND (island, &sim->islands) {
        if (island->is_interpolated)
            copy(live(sim), sim->ends[1], island);
        island->is_interpolated = false;
    }
}
