// Turns a tile's light into 8-bit pixels.
#include "render/paint.h"
#include "render/patch_lanes.h"
#include "render/texture_lanes.h"

LANES_INLINE Ints level(Floats light, bool srgb) {
    Floats limited = clamped(light, 0, 1);
    return to_ints((srgb ? to_srgb_level(limited) : limited * 255.0F) + 0.5F);
}

// Red is the first byte in memory.
LANES_INLINE Ints pack_pixels(Floats3 color, bool srgb) {
    return level(color.x, srgb) | level(color.y, srgb) << 8 | level(color.z, srgb) << 16;
}

static void write_rows(Image *image, const Tile *tile, const int32_t *pixels) {
    int width = tile->width;
    for (int y = 0; y < tile->height; y++, pixels += TILE_WIDTH) {
        uint8_t *row = image->pixels + ((ptrdiff_t)(tile->top + y) * image->width + tile->left) * 3;
        // Each pixel's spare byte is overwritten by the next pixel.
        for (int x = 0; x < width - 1; x++, row += 3)
            memcpy(row, &pixels[x], 4);
        memcpy(row, &pixels[width - 1], 3);
    }
}

void KERNEL(paint_resolve)(const Painting *painting, const Tile *tile, const TileLight *light) {
    const DrawList *list = painting->list;
    Floats3 background = splat3(list->background);
    Ints bare = pack_pixels(background, list->srgb);
    _Alignas(64) int32_t pixels[TILE_PIXELS];
    for (int y = 0; y < tile->height; y += PATCH_HEIGHT) {
        for (int x = 0; x < tile->width; x += PATCH_WIDTH) {
            const float *sums = light ? light->sums + patch_at(x, y) * RGBA * LANES : NULL;
            Floats covered = sums ? load(sums + 3 * LANES) : splat(0);
            Ints patch = bare;
            if (sums && any(positive(covered))) {
                Floats3 color = {load(sums), load(sums + LANES), load(sums + 2 * LANES)};
                patch = pack_pixels(along3(color, background, 1.0F - covered), list->srgb);
            }
            store_patch(pixels, x, y, patch);
        }
    }
    write_rows(painting->image, tile, pixels);
}
