// Ground truth for each pixel's centre. docs/datasets.md describes the values.
#pragma once

#include "base/team.h"
#include "render/draw_list.h"
#include "render/pass_images.h"

enum { MAX_MASK_ITEMS = UINT8_MAX };

// Working memory for the passes of one frame at a time.
typedef struct AovRenderer AovRenderer;

// As renderer_create.
AovRenderer *aov_renderer_create(const DrawList *list, unsigned set);
void aov_renderer_destroy(AovRenderer *aov_renderer);

// Notes where everything is on the screen, for the next flow to lead back to.
void aov_store_previous_positions(AovRenderer *aov_renderer, const DrawList *list,
                                  ExecContext *exec);

// They last until the next call. NULL if memory ran out.
const Passes *aov_render(AovRenderer *aov_renderer, const DrawList *list, ExecContext *exec);
