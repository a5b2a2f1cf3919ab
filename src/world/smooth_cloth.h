// The subdivided surfaces that cloths are drawn with. No point of one moves more than part of the
// way to another surface, so they never sink into a collider or into each other.
#pragma once

#include "mesh/subdivision.h"
#include "world/world.h"

typedef struct SmoothCloths SmoothCloths;

// With `is_exact`, only a cloth whose material asks for it is subdivided. The result is NULL if
// none is, or if the arena has failed.
SmoothCloths *smooth_cloths_make(const World *world, bool is_exact, Arena *arena);

// `poses` has each object's whole mesh in this frame, and `items` their placements.
void smooth_cloths_update(SmoothCloths *cloths, const Mesh *poses, const DrawItem *items);

// Changes a copy of the items to show the smooth surfaces, with the ambient light that they have.
void smooth_cloths_show(const SmoothCloths *cloths, DrawItem *items);
