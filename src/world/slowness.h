// Says what will make a run slow.
#pragma once

#include "world/world.h"

// Why a run of this many steps will be slow, and what would help. It is empty if the run will not.
ShortString world_explain_slowness(const World *world, int64_t steps);
