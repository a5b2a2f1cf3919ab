// Draws a world with its cloth in any pose. Each thread that draws needs its own.
#pragma once

#include "render/passes.h"
#include "world/world.h"

typedef struct Painter Painter;

// NULL if memory ran out.
Painter *painter_create(const World *world);
void painter_destroy(Painter *painter);

typedef struct {
    Float3 *positions; // of the cloth
    double time;       // s; it places the camera and the colliders
} Moment;

// Each result lasts until the next such call, and is NULL if memory ran out.
const Image *painter_draw(Painter *painter, Moment moment, Machine *machine);

// Flow leads back to `earlier`. The set of passes may not change.
const Passes *painter_survey(Painter *painter, unsigned passes, Moment earlier, Moment moment,
                             Machine *machine);
