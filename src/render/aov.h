// Renders the passes (arbitrary output variables, AOVs): ground truth at each pixel's centre.
#pragma once

#include "base/team.h"
#include "render/draw_list.h"
#include "render/pass_images.h"

enum { MAX_MASK_ITEMS = UINT8_MAX };

// Working memory for the passes of one frame at a time.
typedef struct AovRenderer AovRenderer;

// Like renderer_create, for a set of passes.
AovRenderer *aov_renderer_create(const DrawList *list, unsigned set);
void aov_renderer_destroy(AovRenderer *aov_renderer);

// Stores every vertex's position on the screen, which the next frame's optical flow leads back to.
void aov_store_previous_positions(AovRenderer *aov_renderer, const DrawList *list,
                                  ExecContext *exec);

// The result lasts until the next call. Returns NULL if memory ran out.
const Passes *aov_render(AovRenderer *aov_renderer, const DrawList *list, ExecContext *exec);
