// Ground truth for each pixel's centre. docs/datasets.md describes the values.
#pragma once

#include "render/render.h"

typedef enum { PASS_DEPTH, PASS_NORMAL, PASS_MASK, PASS_UV, PASS_FLOW, PASS_COUNT } PassKind;

static const char *const PASS_NAMES[PASS_COUNT] = {"depth", "normal", "mask", "uv", "flow"};

// A pixel's floats. The mask has a byte instead: its item's number, from 1.
static const int PASS_FLOATS[PASS_COUNT] = {1, 3, 0, 2, 2};

static inline size_t pass_pixel_bytes(PassKind kind) {
    return kind == PASS_MASK ? 1 : (size_t)PASS_FLOATS[kind] * sizeof(float);
}

enum { MAX_MASK_ITEMS = UINT8_MAX };

// A set of passes has bit k for kind k.
static inline bool has_pass(unsigned set, PassKind kind) { return set >> kind & 1; }

typedef struct {
    int width, height;
    Bytes pixels[PASS_COUNT]; // in rows from the top; empty for a pass that is not wanted
} Passes;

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
