// Builds what the renderer draws: the cloths, the colliders and the lights.
#pragma once

#include "world/assets.h"
#include "world/framing.h"

// Fills in the world's `draw_list` and `animations`. Returns false if memory ran out.
bool draw_list_build(World *world, const FramingPoints *framing_points, Assets *assets);

// Where in the scene an item of the draw list comes from, such as "sphere.0".
ShortString world_item_name(const World *world, int item);
