// Pixel buffers, and the image files that they come from and go to.
#pragma once

#include "base/file.h"

enum { MAX_IMAGE_SIDE = 16384 };

// Rows from the top, with no padding.
typedef struct {
    int width, height;
    int channels; // 1 for grey; 3 for RGB; 4 for RGBA, whose colours are not multiplied by alpha
    uint8_t *pixels;
} Image;

// The same with 16 bits a channel, which keeps a height map's precision.
typedef struct {
    int width, height, channels;
    uint16_t *pixels;
} DeepImage;

static inline size_t image_size(const Image *image) {
    return (size_t)image->width * (size_t)image->height * (size_t)image->channels;
}

static inline size_t deep_image_count(const DeepImage *image) {
    return (size_t)image->width * (size_t)image->height * (size_t)image->channels;
}

// Reads PNG, JPEG, BMP, TGA or Radiance HDR, with 3 or 4 channels whatever the file has. `key` says
// in messages what asked for it. Free the pixels with free().
bool image_load(const char *path, const char *key, int channels, DeepImage *image, Report *report);

// The first channels of each pixel, in 8 bits. The pixels are NULL if memory ran out.
Image image_from_deep(const DeepImage *deep, int channels, Arena *arena);

// Free the data with free(). It is NULL if memory ran out.
Bytes image_encode_png(const Image *image);

// Takes such a PNG over, and returns another in the same way.
Bytes image_add_png_comment(Bytes png, const char *comment);

// Lays a piece over the image. It must fit.
void image_paste(Image *image, int left, int top, const Image *piece);

typedef struct {
    int left, top, width, height;
} PixelRect;

// Centres one line of dark text in a part of the image, as large as fits.
void image_draw_text(Image *image, PixelRect place, const char *text);
