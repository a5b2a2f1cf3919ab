// Draws a world with its cloth in any pose. Each thread that draws needs its own.
#pragma once

#include "world/world.h"

typedef struct Painter Painter;

// NULL if memory ran out.
Painter *painter_create(const World *world);
void painter_destroy(Painter *painter);

// `time` places the camera and the colliders, in seconds. The image lasts until the next call. NULL
// if memory ran out.
const Image *painter_draw(Painter *painter, Float3 *positions, double time, Machine *machine);
