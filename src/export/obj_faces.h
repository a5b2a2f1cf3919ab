// The faces of all cloths, as OBJ text.
#pragma once

#include "world/world.h"

#include <stdio.h>

// `numbers` gives each vertex's index in the file. With `named`, each cloth is a group of its own.
// Returns false if memory ran out.
bool obj_faces_write(FILE *file, const World *world, const int32_t *numbers, bool named);
