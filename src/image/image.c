#include "image/image.h"

#include "base/maths.h"

#include <string.h>

double hdr_value(uint16_t level) {
    float value = 0;
    memcpy(&value, &(uint32_t){(uint32_t)level << 16}, sizeof value);
    return value;
}

double deep_image_display_level(const DeepImage *image, uint16_t level) {
    if (!image->is_hdr)
        return level;
    double light = hdr_value(level);
    return UINT16_MAX *
           (light <= 0.0031308 ? 12.92 * light : 1 + 1.055 * (maths_pow(light, 1 / 2.4) - 1));
}

void image_paste(Image *image, int left, int top, const Image *piece) {
    const uint8_t *from = piece->pixels;
    for (int y = 0; y < piece->height; y++) {
        uint8_t *to =
            image->pixels + ((ptrdiff_t)(top + y) * image->width + left) * image->channels;
        for (int x = 0; x < piece->width; x++, from += piece->channels, to += image->channels) {
            int alpha = piece->channels == 4 ? from[3] : UINT8_MAX;
            for (int i = 0; i < 3; i++)
                to[i] = (uint8_t)((from[i] * alpha + to[i] * (UINT8_MAX - alpha) + UINT8_MAX / 2) /
                                  UINT8_MAX);
        }
    }
}

Image image_from_deep(const DeepImage *deep, int channels, Arena *arena) {
    Image image = {deep->width, deep->height, channels, NULL};
    uint8_t *to = image.pixels = ARENA_NEW(arena, uint8_t, image_size(&image));
    for (size_t i = 0; to && i < deep_image_count(deep); i += (size_t)deep->channels) {
        for (size_t k = 0; k < (size_t)channels; k++)
            *to++ = deep->is_hdr
                        ? (uint8_t)lround(fmin(deep_image_display_level(deep, deep->pixels[i + k]),
                                               UINT16_MAX) /
                                          257)
                        : (uint8_t)(deep->pixels[i + k] >> 8);
    }
    return image;
}
