// Flypapering (Baraff, Witkin and Kass 2003). Where colliders leave little room, or overlap, the
// solver cannot satisfy them both. The cloth's particles there are trapped: they are flattened
// between the two surfaces and ride with them, until the surfaces part.
#pragma once

#include "contact/jaws.h"
#include "contact/surfaces.h"

typedef struct {
    const Surfaces *surfaces;
    const ColliderMotion *colliders; // each one's, through this collision step
    float *stretches; // by point: the squared length of its most stretched edge, over that at rest
    bool has_stretches; // they are this collision step's
} Flypaper;

// Traps a free point from this collision step on, if the jaws hold it fast. `thickness` is the room
// that the layers there need. Returns whether it did.
bool flypaper_try_trap(Flypaper *flypaper, int point, const Jaws *jaws, double thickness);

// Frees the particles that their jaws no longer hold, and gives the others their paths through a
// collision step. Returns a point whose jaws overlap deeply, or -1.
int flypaper_advance(Flypaper *flypaper);

// Call this before CCD, which may move trapped particles, so that layers never cross.
void flypaper_yield(const Surfaces *surfaces);
