#include "compare/pixels.h"

#include "base/vec.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { RGBA = 4, ALPHA = 3, DEEP_LEVEL = 257, BOX_MARGIN = 6 };

static int hdr_levels_apart(const DeepImage *a, const DeepImage *b, ptrdiff_t pixel) {
    double max = 0;
    for (ptrdiff_t i = RGBA * pixel; i < RGBA * (pixel + 1); i++) {
        if (a->is_hdr != b->is_hdr || a->pixels[i] != b->pixels[i])
            max = fmax(max, fabs(deep_image_display_level(a, a->pixels[i]) -
                                 deep_image_display_level(b, b->pixels[i])));
    }
    return (int)fmin(ceil(max / DEEP_LEVEL), UINT8_MAX);
}

// Returns the largest difference of a pixel's channels, in levels of 255. It is rounded up, so that
// 16-bit pictures are compared exactly too.
static int levels_apart(const DeepImage *a, const DeepImage *b, ptrdiff_t pixel) {
    if (a->is_hdr || b->is_hdr)
        return hdr_levels_apart(a, b, pixel);
    int max = 0;
    for (ptrdiff_t i = RGBA * pixel; i < RGBA * (pixel + 1); i++)
        max = max_int(max, abs(a->pixels[i] - b->pixels[i]));
    return ceil_div(max, DEEP_LEVEL);
}

PixelDifference pixels_compare(const DeepImage *golden, const DeepImage *actual,
                               int64_t allowed_levels) {
    PixelDifference difference = {.place = {.left = golden->width, .top = golden->height}};
    PixelRect *place = &difference.place;
    int right = 0;
    for (int y = 0; y < golden->height; y++) {
        for (int x = 0; x < golden->width; x++) {
            int levels = levels_apart(golden, actual, (ptrdiff_t)y * golden->width + x);
            difference.levels = max_int(difference.levels, levels);
            if (levels <= allowed_levels)
                continue;
            difference.pixels++;
            right = max_int(right, x + 1);
            place->left = min_int(place->left, x);
            place->top = min_int(place->top, y);
            *place = (PixelRect){place->left, place->top, right - place->left, y + 1 - place->top};
        }
    }
    return difference;
}

// Returns how far outside the rectangle a pixel is, along the axis where that is furthest.
static int distance_outside(PixelRect place, int x, int y) {
    return max_int(max_int(place.left - x, x + 1 - place.left - place.width),
                   max_int(place.top - y, y + 1 - place.top - place.height));
}

Image pixels_show_difference(const DeepImage *golden, const DeepImage *actual,
                             int64_t allowed_levels, PixelRect place, Arena *arena) {
    static const uint8_t failed[] = {230, 0, 40}, allowed[] = {255, 190, 0}, box[] = {0, 90, 255};
    Image image = image_from_deep(golden, 3, arena);
    int box_width = 1 + image.width / 500; // wide enough to survive the page's scaling
    for (int i = 0; image.pixels && i < image.width * image.height; i++) {
        uint8_t *pixel = image.pixels + (ptrdiff_t)3 * i;
        int levels = levels_apart(golden, actual, i);
        int past_margin =
            distance_outside(place, i % image.width, i / image.width) - BOX_MARGIN * box_width;
        if (past_margin >= 0 && past_margin < box_width)
            memcpy(pixel, box, 3);
        else if (levels > 0)
            memcpy(pixel, levels > allowed_levels ? failed : allowed, 3);
        else
            memset(pixel, 192 + pixel[1] / 4, 3);
    }
    return image;
}

// The hash is of RGB if the run had no alpha; but saving the file again may add or drop that
// channel.
bool pixels_have_hash(const DeepImage *image, uint64_t hash, Arena *arena) {
    bool opaque = true;
    for (size_t i = ALPHA; i < deep_image_count(image); i += RGBA)
        opaque &= image->pixels[i] == UINT16_MAX;
    for (int channels = opaque ? 3 : RGBA; channels <= RGBA; channels++) {
        Image narrow = image_from_deep(image, channels, arena);
        if (narrow.pixels && XXH3_64bits(narrow.pixels, image_size(&narrow)) == hash)
            return true;
    }
    return false;
}
