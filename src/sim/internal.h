// The inside of a Sim, for the files of this folder.
#pragma once

#include "contact/contact.h"
#include "sim/sim.h"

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

// For the whole team: takes the step that follows `steps_done` others. It stops early if a position
// stops being finite.
void sim_step(Sim *sim, int64_t steps_done, Isa isa, const Worker *worker);

// Notes the first cloth that is past its tearing strain, if a look is due at this step.
void sim_check_stretch(Sim *sim);
