// How a tile's pixels and samples map to vector lanes.
#pragma once

#include "base/lanes.h"
#include "render/tile.h"

// A patch is the block of pixels that one vector holds.
enum {
    PATCH_WIDTH = LANES >= 8   ? 4
                  : LANES == 4 ? 2
                               : 1,
    PATCH_HEIGHT = LANES / PATCH_WIDTH,
    PATCH_COLUMNS = TILE_WIDTH / PATCH_WIDTH,
};

// Returns the index of the patch whose top left pixel is at (x, y) in the tile.
LANES_INLINE int patch_at(int x, int y) {
    return (int)((unsigned)y / PATCH_HEIGHT * PATCH_COLUMNS + (unsigned)x / PATCH_WIDTH);
}

LANES_INLINE Ints lane_columns(void) { return lane_numbers() % PATCH_WIDTH; }
LANES_INLINE Ints lane_rows(void) { return lane_numbers() / PATCH_WIDTH; }

// Writes a patch's 32-bit values into rows of TILE_WIDTH.
LANES_INLINE void store_patch(int32_t *rows, int x, int y, Ints values) {
    int32_t lanes[LANES];
    store_ints(lanes, values);
    for (int row = 0; row < PATCH_HEIGHT; row++)
        memcpy(rows + (y + row) * TILE_WIDTH + x, lanes + row * PATCH_WIDTH,
               PATCH_WIDTH * sizeof *lanes);
}

typedef struct {
    int x, y; // eighths of a pixel from its top left corner
} SamplePosition;

// One sample is at the pixel's centre. Four are on the rotated grid that Direct3D and Vulkan use
// for multisampling.
LANES_INLINE SamplePosition sample_position(int samples, int sample) {
    static const SamplePosition rotated[MAX_SAMPLES] = {{3, 1}, {7, 3}, {1, 5}, {5, 7}};
    return samples == 1 ? (SamplePosition){4, 4} : rotated[sample];
}
