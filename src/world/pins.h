// Turns a cloth's `pinned` list into pins and attachments. The last entry to choose a point has it.
#pragma once

#include "world/world.h"

// The cloth must be placed. Returns false if memory ran out.
bool pins_choose(ClothDef *cloth, const SceneCloth *from, const char *path, Arena *arena,
                 Report *report);

// When a cloth's pins last move or let go, in seconds.
double cloth_last_event(const ClothDef *cloth);
