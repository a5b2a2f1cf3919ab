// Turns a cloth's `pinned` list into pins and attachments. The last entry to choose a point has it.
#pragma once

#include "world/world.h"

// The cloth must be placed, and the colliders described. Returns false if memory ran out.
bool pins_choose(World *world, int cloth, Report *report);

// When a cloth's pins last move by keyframes or let go, in seconds.
double cloth_last_event(const ClothDef *cloth);

// Binds a cloth's attached pins again, after its mesh has moved. Check the world's arena
// afterwards.
void pins_follow_pose(World *world, int index);
