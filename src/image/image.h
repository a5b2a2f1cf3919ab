// Pixel buffers, and the image files that they come from and go to.
#pragma once

#include "base/file.h"

enum { MAX_IMAGE_SIDE = 16384 };

// An image with 8 bits in each channel. Rows run from the top, with no padding.
typedef struct {
    int width, height;
    int channels; // 1 for grey; 3 for RGB; 4 for RGBA, whose colours are not multiplied by alpha
    uint8_t *pixels;
} Image;

// An image with 16 bits in each channel, which keeps a height map's precision.
typedef struct {
    int width, height, channels;
    // In an HDR image, levels are linear light as bfloat16 (the top half of a float), which holds
    // any value of a Radiance file exactly.
    bool is_hdr;
    uint16_t *pixels;
} DeepImage;

// Converts a level of an HDR image to linear light, in which 1 is white.
double hdr_value(uint16_t level);

// Converts any image's level to display encoding: 65535 is white, and an HDR image may go beyond.
double deep_image_display_level(const DeepImage *image, uint16_t level);

static inline size_t image_size(const Image *image) {
    return (size_t)image->width * (size_t)image->height * (size_t)image->channels;
}

static inline size_t deep_image_count(const DeepImage *image) {
    return (size_t)image->width * (size_t)image->height * (size_t)image->channels;
}

// Decodes PNG, JPEG, BMP, TGA or Radiance HDR, and turns the picture as its EXIF orientation says.
// `channels` is 3 or 4, whatever the file has; or 0, for 4 only if some pixel is not opaque.
// Messages start with `name`. Free the pixels with free().
bool image_decode(Bytes file, const char *name, int channels, DeepImage *image, Report *report);

// Like image_decode, from a path. `key` says in messages what asked for the image.
bool image_load(const char *path, const char *key, int channels, DeepImage *image, Report *report);

// The pixels that version 1.0 hashed into its records: RGB as stored, with HDR cut to 8 bits. The
// file must be one that image_decode accepts. The pixels are NULL if memory ran out.
DeepImage image_decode_as_1_0(Bytes file);

// Converts the first `channels` of each pixel to 8 bits. The pixels are NULL if memory ran out.
Image image_from_deep(const DeepImage *deep, int channels, Arena *arena);

// Returns a PNG file. Free its data with free(); they are NULL if memory ran out.
Bytes image_encode_png(const Image *image);

// The same for RGB, without compression, so that one image always gives the same bytes.
Bytes image_store_png(const Image *image);

// image_add_png_comment takes ownership of such a PNG, and returns another in the same way. The
// comment goes before the last chunk, and adds PNG_COMMENT_OVERHEAD bytes to its own length.
enum { PNG_COMMENT_OVERHEAD = 20 };
Bytes image_add_png_comment(Bytes png, const char *comment);

// Copies a piece into the image, in which it must fit.
void image_paste(Image *image, int left, int top, const Image *piece);

typedef struct {
    int left, top, width, height;
} PixelRect;
