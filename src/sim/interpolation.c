#include "sim/interpolation.h"

#include <string.h>

static Range particles_of(const Island *island) {
    const Cloth *last = island->cloths[island->cloth_count - 1];
    return (Range){island->cloths[0]->first_particle, last->first_particle + last->slot_count};
}

enum { COLUMNS = 6 };

static float *column_of(ParticleState state, int column) {
    return (float *[COLUMNS]){state.position.x, state.position.y, state.position.z,
                              state.velocity.x, state.velocity.y, state.velocity.z}[column];
}

static ParticleState live(const Sim *sim) {
    return (ParticleState){sim->particles.position, sim->particles.velocity};
}

static void copy(ParticleState to, ParticleState from, Range run) {
    for (int k = 0; k < COLUMNS; k++)
        memcpy(column_of(to, k) + run.begin, column_of(from, k) + run.begin,
               (size_t)(run.end - run.begin) * sizeof(float));
}

void interpolation_keep_start(const Sim *sim, const Island *island) {
    copy(sim->ends[0], live(sim), particles_of(island));
}

void interpolation_apply(const Sim *sim) {
    for (Island *island = sim->islands; island < sim->islands + sim->island_count; island++) {
        int64_t now = island_tick_at(island, sim->steps);
        island->is_interpolated = island->last_tick <= now && now < island->tick;
        if (!island->is_interpolated)
            continue;
        Range run = particles_of(island);
        float fraction =
            (float)(now - island->last_tick) / (float)(island->tick - island->last_tick);
        copy(sim->ends[1], live(sim), run);
        for (int k = 0; k < COLUMNS; k++) {
            const float *start = column_of(sim->ends[0], k);
            float *values = column_of(live(sim), k);
            for (int i = run.begin; i < run.end; i++)
                values[i] = start[i] + (values[i] - start[i]) * fraction;
        }
    }
}

void interpolation_undo(const Sim *sim) {
    for (Island *island = sim->islands; island < sim->islands + sim->island_count; island++) {
        if (island->is_interpolated)
            copy(live(sim), sim->ends[1], particles_of(island));
        island->is_interpolated = false;
    }
}
