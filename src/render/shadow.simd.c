// Finishes a shadow map from the rasterizer's depths.
#include "render/shadow.h"
#include "render/patch_lanes.h"

#include <stdlib.h>

// A texel is on an edge if the second difference of depth exceeds this many texel widths.
static const float EDGE_THRESHOLD = 2;

void KERNEL(shadow_store_tile)(const ShadowMap *map, const Tile *tile, bool occupied) {
    _Alignas(64) int32_t levels[TILE_PIXELS];
    for (int y = 0; y < tile->height && occupied; y += PATCH_HEIGHT) {
        for (int x = 0; x < tile->width; x += PATCH_WIDTH) {
            Floats inv_depth = load(tile->inv_depth + patch_at(x, y) * LANES);
            Floats level =
                clamped((inv_depth - map->farthest) * map->levels_per_inv_depth, 0, LEVEL_NEAREST);
            store_patch(levels, x, y,
                        to_ints(choose(positive(inv_depth), level, splat(LEVEL_NOTHING))) &
                            ~NEAR_EDGE);
        }
    }
    for (int y = 0; y < tile->height; y++) {
        int16_t *row = map->levels + (tile->top + y) * map->view.width + tile->left;
        for (int x = 0; x < tile->width; x++)
            row[x] = (int16_t)(occupied ? levels[y * TILE_WIDTH + x] : LEVEL_NOTHING);
    }
}

// Dilation along one axis: sets each flag if any flag within FILTER_REACH steps of it is set.
static void dilate(const uint8_t *restrict from, uint8_t *restrict to, int count, int step) {
    int reach = FILTER_REACH * step;
    memset(to, 1, (size_t)reach);
    for (int i = reach; i < count - reach; i++) {
        uint8_t flag = 0;
        for (int k = -FILTER_REACH; k <= FILTER_REACH; k++)
            flag |= from[i + k * step];
        to[i] = flag;
    }
    memset(to + count - reach, 1, (size_t)reach);
}

// These plain loops treat the map as one long row, and the compiler vectorises them.
void KERNEL(shadow_mark_edges)(const ShadowMap *map, uint8_t *scratch) {
    int16_t *restrict levels = map->levels;
    uint8_t *restrict edges = scratch;
    int width = map->view.width;
    int count = width * map->view.height;
    int threshold = (int)(EDGE_THRESHOLD * map->levels_per_texel);
    memset(edges, 0, (size_t)count);
    for (int i = width; i < count - width; i++)
        edges[i] = (abs(levels[i - 1] + levels[i + 1] - 2 * levels[i]) > threshold) |
                   (abs(levels[i - width] + levels[i + width] - 2 * levels[i]) > threshold);
    dilate(edges, edges + count, count, 1);
    dilate(edges + count, edges, count, width);
    for (int i = 0; i < count; i++)
        levels[i] = (int16_t)(levels[i] | edges[i]);
}
