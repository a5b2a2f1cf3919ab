// The inside of a Sim, for the files of this folder.
#pragma once

#include "contact/contact.h"
#include "sim/profile.h"
#include "sim/sim_types.h"

// Cloths that are stepped together: all those with surface contact, or any other by itself. Their
// particles are one run of the store.
typedef struct {
    Cloth **cloths;
    int cloth_count;
    Contact *contact; // NULL for a cloth by itself

    // The start and the end of its last collision step, in ticks. It is interpolated if the
    // simulation's step falls between them.
    int64_t last_tick, tick;
    bool is_interpolated;
} Island;

static inline const Rates *island_rates(const Island *island) {
    return &island->cloths[0]->def->rates;
}

static inline int64_t island_tick_at(const Island *island, int64_t step) {
    return step * island_rates(island)->ticks_per_step;
}

// What sleep.h knows of one cloth.
typedef struct {
    Vec3Array anchor; // by slot: where the cloth was when it was last found to have moved
    Bounds bounds;    // of the anchor, in the world
    int still_checks; // since then
} Rest;

// The particles at one end of a collision step.
typedef struct {
    Vec3Array position, velocity;
} ParticleState;

struct Sim {
    Arena arena;
    const SimDef *def;
    Particles particles;   // of all cloths, island by island
    ParticleState ends[2]; // of the collision steps that are interpolated, by particle
    ColliderSet colliders;
    Cloth **cloths; // in the definition's order
    Rest *rests;    // likewise
    Island *islands;
    int island_count;
    Contact *contact; // the first island's

    int64_t steps;
    Overstretch overstretch;
    int crossings;       // as last counted, or -1 if anything has moved since
    int candidate_count; // in the last collision step
    SimProfile profile;
    ThreadBackoff backoff;
};
