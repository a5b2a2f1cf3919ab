// The inside of a Sim, for the files of this folder.
#pragma once

#include "contact/contact.h"
#include "sim/profile.h"
#include "sim/sim_types.h"

// Cloths that are stepped together: all those with surface contact, or any other by itself.
typedef struct {
    Cloth **cloths;
    int cloth_count;
    Contact *contact; // NULL for a cloth by itself
} Island;

struct Sim {
    Arena arena;
    const SimDef *def;
    Particles particles; // of all cloths, island by island
    ColliderSet colliders;
    Cloth **cloths; // in the definition's order
    Island *islands;
    int island_count;
    Contact *contact; // the first island's

    int64_t steps;
    Overstretch overstretch;
    SimProfile profile;
    ThreadBackoff backoff;
};
