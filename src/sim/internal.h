// The inside of a Sim, for the files of this folder.
#pragma once

#include "sim/islands.h"
#include "sim/profile.h"
#include "sim/sim_types.h"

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
    Particles particles;   // of all cloths
    ParticleState ends[2]; // of the collision steps that are interpolated, by particle
    ColliderSet colliders;
    Cloth **cloths; // in the definition's order
    Rest *rests;    // likewise
    Islands islands;

    int64_t steps;
    Overstretch overstretch;
    PenetrationEvent penetration;
    CollisionStep step; // the one that is being taken
    SimProfile profile;
    ThreadBackoff backoff;
};
