// Draws a draw list with Mesa's llvmpipe: the same triangles, camera, lights and formulas, with no
// shadows and no fading.
#pragma once

#include "render/render.h"

// Once in a process. Compiles the shaders and uploads all that does not change.
void llvmpipe_start(const DrawList *list);

// Uploads the first item's vertices again, draws, and reads back RGBA rows from the top.
const uint8_t *llvmpipe_draw(const DrawList *list);
