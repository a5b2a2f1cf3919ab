// Clears the crossings that cloth with surface contact starts with, before frame 0.
//
// The cloth is simulated with no weight and much damping, while all else stands still, and contact
// untangles it. A tight garment would pull itself back in, so its yarns are soft at first. A mesh
// that is far too tight is then let out, since such tension would tear real cloth. Last, any
// elastic pulls tight in the same way.
#pragma once

#include "sim/sim.h"

typedef struct {
    int crossings; // in the scene as it is given
    int cleared;
    double farthest_move; // m
    double let_out;       // the most that an edge's rest length grew; 0.1 is 10%
} Dressing;

// Gives a `start` to the cloths that it improves. `cloths` are those of the simulation, which must
// be at step 0 and is left alone. Returns false if memory ran out.
bool dress(const Sim *sim, ClothDef *cloths, Dressing *dressing, Arena *arena);
