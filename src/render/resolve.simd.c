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
        uint8_t *row = image->pixels +
                       ((ptrdiff_t)(tile->top + y) * image->width + tile->left) * image->channels;
        if (image->channels == RGBA) {
            memcpy(row, pixels, (size_t)width * RGBA);
            continue;
        }
        // Each pixel's spare byte is overwritten by the next pixel.
        for (int x = 0; x < width - 1; x++, row += 3)
            memcpy(row, &pixels[x], 4);
        memcpy(row, &pixels[width - 1], 3);
    }
}

// What the environment shows behind the patch at (x, y) of the image.
static Floats3 environment_behind(const Painting *painting, int x, int y) {
    const View *view = &painting->raster->view;
    Vec3 corner = vec3_cross(view->x.along, view->y.along);
    Vec3 across = vec3_cross(view->y.along, view->w.along);
    Vec3 down = vec3_cross(view->w.along, view->x.along);
    Floats3 ray = along3(splat3(float3_from(corner)), splat3(float3_from(across)),
                         to_floats(lane_columns() + x) + 0.5F);
    ray = along3(ray, splat3(float3_from(down)), to_floats(lane_rows() + y) + 0.5F);
    return sample_cube(painting->list->environment, ray,
                       (float)vec3_dot(across, across) / dot3(ray, ray));
}

// PNG's colours are not multiplied by alpha, so an edge keeps its object's own colour.
LANES_INLINE Ints pack_with_alpha(Floats3 color, Floats covered, bool srgb) {
    Ints alpha = level(covered, false);
    Floats scale = only(less_ints(splat_int(0), alpha), 1.0F / covered);
    return pack_pixels(scale3(color, scale), srgb) | (Ints)((Unsigneds)alpha << 24);
}

void KERNEL(paint_resolve)(const Painting *painting, const Tile *tile, const TileLight *light) {
    static const float darkness[RGBA * LANES];
    const DrawList *list = painting->list;
    Floats3 background = splat3(list->background);
    Ints bare = pack_pixels(background, list->srgb);
    _Alignas(64) int32_t pixels[TILE_PIXELS];
    for (int y = 0; y < tile->height; y += PATCH_HEIGHT) {
        for (int x = 0; x < tile->width; x += PATCH_WIDTH) {
            const float *sums = light ? light->sums + patch_at(x, y) * RGBA * LANES : darkness;
            Floats3 color = {load(sums), load(sums + LANES), load(sums + 2 * LANES)};
            Floats covered = load(sums + 3 * LANES);
            if (list->backdrop == BACKDROP_ENVIRONMENT && any(less(covered, splat(1))))
                background = environment_behind(painting, tile->left + x, tile->top + y);
            Ints patch = bare;
            if (list->backdrop == BACKDROP_TRANSPARENT)
                patch = pack_with_alpha(color, covered, list->srgb);
            else if (list->backdrop == BACKDROP_ENVIRONMENT || any(positive(covered)))
                patch = pack_pixels(along3(color, background, maximum(1.0F - covered, splat(0))),
                                    list->srgb);
            store_patch(pixels, x, y, patch);
        }
    }
    write_rows(painting->image, tile, pixels);
}
