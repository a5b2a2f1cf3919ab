#include "image/image.h"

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
