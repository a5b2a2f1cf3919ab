// The camera's path: its keyframes and its orbit.
#pragma once

#include "world/world.h"

// The camera after this many seconds.
Camera world_camera(const World *world, double time);
