// Turns a tile's light into 8-bit pixels.
#include "render/patch_lanes.h"
#include "render/shading.h"
#include "render/texture_lanes.h"

LANES_INLINE Ints level(Floats light, bool srgb) {
    Floats limited = clamped(light, 0, 1);
    return to_ints((srgb ? to_srgb_level(limited) : limited * 255.0F) + 0.5F);
}

// Packs a colour into 32 bits, with red as the first byte in memory.
LANES_INLINE Ints pack_pixels(Floats3 color, bool srgb) {
    return level(color.x, srgb) | level(color.y, srgb) << 8 | level(color.z, srgb) << 16;
}

// Drops each pixel's fourth byte. Writes up to four bytes past the end.
LANES_INLINE void drop_alpha(uint8_t *to, const int32_t *pixels) {
#if LANES > 4
    const __m128i colors = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1);
    for (int x = 0; x < TILE_WIDTH; x += 4)
        _mm_storeu_si128((__m128i *)(to + 3 * x),
                         _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)(pixels + x)), colors));
#else
    for (int x = 0; x < TILE_WIDTH; x++)
        memcpy(to + 3 * x, &pixels[x], 4);
#endif
}

// With `all_alike`, the first row of pixels stands for every row.
static void write_rows(Image *image, const Tile *tile, const int32_t *pixels, bool all_alike) {
    // Packing all rows first lets their small stores finish before they are read back whole.
    uint8_t packed[TILE_PIXELS * 3 + 4];
    for (int y = 0; y < (all_alike ? 1 : tile->height) && image->channels == 3; y++)
        drop_alpha(packed + y * TILE_WIDTH * 3, pixels + y * TILE_WIDTH);
    const uint8_t *from = image->channels == 3 ? packed : (const uint8_t *)pixels;
    uint8_t *to =
        image->pixels + ((ptrdiff_t)tile->top * image->width + tile->left) * image->channels;
    for (int y = 0; y < tile->height; y++)
        memcpy(to + (ptrdiff_t)y * image->width * image->channels,
               from + (all_alike ? 0 : y * TILE_WIDTH * image->channels),
               (size_t)tile->width * (size_t)image->channels);
}

// Returns the environment's colour behind the patch at (x, y) of the image.
static Floats3 environment_behind(const ShadeContext *shading, int x, int y) {
    const View *view = &shading->raster->view;
    Vec3 corner = vec3_cross(view->x.along, view->y.along);
    Vec3 across = vec3_cross(view->y.along, view->w.along);
    Vec3 down = vec3_cross(view->w.along, view->x.along);
    Floats3 ray = mul_add3(splat3(float3_from(corner)), splat3(float3_from(across)),
                           to_floats(lane_columns() + x) + 0.5F);
    ray = mul_add3(ray, splat3(float3_from(down)), to_floats(lane_rows() + y) + 0.5F);
    const DrawList *list = shading->list;
    return exposed(
        sample_cube(list->environment, ray, (float)vec3_dot(across, across) / dot3(ray, ray)),
        list->exposure, list->tone_curve);
}

// PNG has straight alpha, so the premultiplied colour is divided by the coverage.
LANES_INLINE Ints pack_with_alpha(Floats3 color, Floats covered, bool srgb) {
    Ints alpha = level(covered, false);
    Floats scale = only(less_ints(splat_int(0), alpha), 1.0F / covered);
    return pack_pixels(scale3(color, scale), srgb) | (Ints)((Unsigneds)alpha << 24);
}

void KERNEL(resolve_tile)(const ShadeContext *shading, const Tile *tile, const TileColor *light) {
    static const float no_light[RGBA * LANES];
    const DrawList *list = shading->list;
    Floats3 background = splat3(list->background);
    Ints bare = pack_pixels(background, list->srgb);
    _Alignas(64) int32_t pixels[TILE_PIXELS];
    bool all_alike = !light && list->backdrop != BACKDROP_ENVIRONMENT;
    for (int y = 0; y < (all_alike ? 1 : tile->height); y += PATCH_HEIGHT) {
        for (int x = 0; x < TILE_WIDTH; x += PATCH_WIDTH) {
            const float *sums = light ? light->sums + patch_at(x, y) * RGBA * LANES : no_light;
            Floats3 color = {load(sums), load(sums + LANES), load(sums + 2 * LANES)};
            Floats covered = load(sums + 3 * LANES);
            if (list->backdrop == BACKDROP_ENVIRONMENT && any(less(covered, splat(1))))
                background = environment_behind(shading, tile->left + x, tile->top + y);
            Ints patch = bare;
            if (list->backdrop == BACKDROP_TRANSPARENT)
                patch = pack_with_alpha(color, covered, list->srgb);
            else if (list->backdrop == BACKDROP_ENVIRONMENT || any(positive(covered)))
                patch = pack_pixels(mul_add3(color, background, maximum(1.0F - covered, splat(0))),
                                    list->srgb);
            store_patch(pixels, x, y, patch);
        }
    }
    write_rows(shading->image, tile, pixels, all_alike);
}
