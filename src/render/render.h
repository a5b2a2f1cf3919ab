// Turns a draw list into pixels. docs/rendering.md describes the result.
#pragma once

#include "base/team.h"
#include "image/image.h"
#include "render/draw_list.h"

// Working memory for drawing one frame at a time.
typedef struct Renderer Renderer;

// It can draw any list that has the same size, lights, shaders and mesh sizes as this one.
// NULL if memory ran out.
Renderer *renderer_create(const DrawList *list);
void renderer_destroy(Renderer *renderer);

// The image is the renderer's, and lasts until the next call. NULL if memory ran out.
const Image *renderer_draw(Renderer *renderer, const DrawList *list, ExecContext *exec);
