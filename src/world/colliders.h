// Turns a scene's colliders into the simulation's.
#pragma once

#include "world/assets.h"
#include "world/world.h"

// Fills in the colliders of `physics`, and `collider_sources`. The cloths must be described.
// Returns false if memory ran out.
bool colliders_describe(World *world, Assets *assets);

// Warns of cloth that starts inside a collider.
void colliders_check_start(const World *world, Report *report);

// The side of a plane that all cloth starts on: 1 in front, -1 behind, and 0 for both or neither.
int colliders_side_of(const World *world, const Collider *plane);
