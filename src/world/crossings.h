// Warns of cloth that starts through something, or is likely to pass through it.
#pragma once

#include "world/world.h"

// Returns false if memory ran out.
bool crossings_check_start(const World *world, Report *report);
