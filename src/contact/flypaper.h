// Flypapering (Baraff, Witkin and Kass 2003). Where colliders leave little room, or overlap, the
// solver cannot satisfy them both. The cloth's particles there are trapped: they are flattened
// between the two surfaces and ride with them, until the surfaces part.
#pragma once

#include "contact/jaws.h"
#include "contact/surfaces.h"

// The room, in metres, under which jaws trap a cloth with this offset. `thickness` is the room that
// the layers there need.
double flypaper_trapping_room(const Jaws *jaws, double offset, double thickness);

// Traps a free point, from the present collision step on.
void flypaper_trap(const Surfaces *surfaces, int point, const Jaws *jaws, double thickness);

// Frees the particles whose jaws have parted, and gives the others their paths through a collision
// step. `colliders` has the motion of each. Returns a point whose jaws overlap deeply, or -1.
int flypaper_advance(const Surfaces *surfaces, const ColliderMotion *colliders);
