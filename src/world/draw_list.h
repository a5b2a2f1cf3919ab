// Builds what the renderer draws: the cloths, the colliders and the lights.
#pragma once

#include "world/assets.h"
#include "world/framing.h"

// Fills in the world's `draw_list` and `objects`. Returns false if memory ran out.
bool draw_list_build(World *world, const FramingPoints *framing_points, Assets *assets);

// Where in the scene a drawn object comes from, such as "sphere.0".
ShortString world_object_name(const World *world, int object);

// Where an item of the draw list is after this many seconds.
Placement world_item_placement(const World *world, int item, double time);
