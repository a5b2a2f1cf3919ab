// What would break the promise of surface contact from the start.
#pragma once

#include "world/world.h"

// Dresses cloth that starts crossed, and warns of what is left. Returns false if memory ran out.
bool crossings_clear_start(World *world, Report *report);
