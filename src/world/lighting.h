// Turns a scene's lights, sky and environment into the renderer's.
#pragma once

#include "world/assets.h"
#include "world/world.h"

// The draw list must have its items. Returns false if memory ran out.
bool lighting_build(World *world, Assets *assets);
