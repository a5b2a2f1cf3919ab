#include "image/image.h"

#include "base/maths.h"
#include "image/container.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

// Only the decoders that we have reason to trust are compiled in.
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STB_IMAGE_STATIC
#define STBI_ASSERT(condition) // a library must not exit
#define STB_IMAGE_IMPLEMENTATION
#define pow maths_pow                              // HDR's gamma, the same on every CPU
#pragma GCC diagnostic ignored "-Wunused-function" // declared, but configured away
#include <stb_image.h>

enum { RGB = 3, RGBA = 4 };

// A picture as stb_image decodes it, in the file's own channels and precision. The library's
// conversions overflow an int on the largest pictures, so this file does them instead.
typedef struct {
    int width, height;
    int channels;     // grey, grey and alpha, RGB, or RGBA
    int sample_bytes; // 1, 2, or 4 for floats
    void *samples;
} Stored;

static uint16_t level_at(const Stored *stored, size_t index) {
    if (stored->sample_bytes == 1)
        return (uint16_t)(((const uint8_t *)stored->samples)[index] * 257);
    if (stored->sample_bytes == 2)
        return ((const uint16_t *)stored->samples)[index];
    uint32_t bits = 0;
    memcpy(&bits, (const float *)stored->samples + index, sizeof bits);
    return (uint16_t)(bits >> 16);
}

// Many TGA writers fill an alpha channel that they do not use with zeros.
static bool has_transparency(const Stored *stored, ImageFormat format) {
    size_t count = (size_t)stored->width * (size_t)stored->height * (size_t)stored->channels;
    bool all_opaque = true;
    bool all_clear = true;
    for (size_t i = (size_t)stored->channels - 1;
         stored->channels % 2 == 0 && i < count && (all_opaque || all_clear);
         i += (size_t)stored->channels) {
        all_opaque &= level_at(stored, i) == UINT16_MAX;
        all_clear &= level_at(stored, i) == 0;
    }
    return !all_opaque && !(all_clear && format == FORMAT_TGA);
}

// How each EXIF orientation, from 1, stores the picture.
static const struct {
    bool swapped; // rows and columns are exchanged
    bool columns_reversed, rows_reversed;
} ORIENTATIONS[] = {{0, 0, 0}, {0, 1, 0}, {0, 1, 1}, {0, 0, 1},
                    {1, 0, 0}, {1, 0, 1}, {1, 1, 1}, {1, 1, 0}};

static void copy_upright(const Stored *stored, int orientation, bool transparent,
                         DeepImage *image) {
    enum { BFLOAT_ONE = 0x3f80 };
    bool swapped = ORIENTATIONS[orientation - 1].swapped;
    bool columns_reversed = ORIENTATIONS[orientation - 1].columns_reversed;
    bool rows_reversed = ORIENTATIONS[orientation - 1].rows_reversed;
    image->width = swapped ? stored->height : stored->width;
    image->height = swapped ? stored->width : stored->height;
    size_t color_step = stored->channels >= RGB;
    uint16_t opaque = image->is_hdr ? BFLOAT_ONE : UINT16_MAX;
    uint16_t *to = image->pixels;
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            int column = swapped ? y : x;
            int row = swapped ? x : y;
            column = columns_reversed ? stored->width - 1 - column : column;
            row = rows_reversed ? stored->height - 1 - row : row;
            size_t from =
                ((size_t)row * (size_t)stored->width + (size_t)column) * (size_t)stored->channels;
            for (size_t k = 0; k < RGB; k++)
                *to++ = level_at(stored, from + k * color_step);
            if (image->channels == RGBA)
                *to++ =
                    transparent ? level_at(stored, from + (size_t)stored->channels - 1) : opaque;
        }
    }
}

static bool read_header(Stored *stored, Bytes file, const char *name, Report *report) {
    const stbi_uc *data = (const stbi_uc *)file.data;
    // stb_image's own reason for a failure is often that of the last format that it tried.
    errno = 0;
    bool known = stbi_info_from_memory(data, (int)file.size, &stored->width, &stored->height,
                                       &stored->channels);
    stored->sample_bytes = container_format(file) == FORMAT_HDR               ? 4
                           : stbi_is_16_bit_from_memory(data, (int)file.size) ? 2
                                                                              : 1;
    if (errno == ENOMEM)
        return report_no_memory(report);
    if (container_is_packed_bmp(file))
        return report_error(
            report, STATUS_BAD_INPUT,
            "%s is a BMP with run-length compression, which is not supported; save it as PNG",
            name);
    if (!known || stored->width < 1 || stored->height == 0)
        return report_error(report, STATUS_BAD_INPUT,
                            container_format(file) == FORMAT_TGA
                                ? "%s is not a PNG, JPEG, BMP, TGA or HDR image"
                                : "%s is damaged, or uses a part of its format that is not "
                                  "supported; save it as PNG",
                            name);
    // A BMP stored from the top has a negative height.
    if (stored->width > MAX_IMAGE_SIDE || stored->height > MAX_IMAGE_SIDE ||
        stored->height < -MAX_IMAGE_SIDE)
        return report_error(report, STATUS_BAD_INPUT,
                            "%s is %d x %d pixels; the limit is %d a side, so scale it down", name,
                            stored->width, stored->height, MAX_IMAGE_SIDE);
    stored->height = abs(stored->height);
    // stb_image counts bytes in an int. A PNG's header does not say whether it will gain alpha.
    int pixel_bytes = stored->sample_bytes * (stored->sample_bytes == 2 ? RGBA : stored->channels);
    if ((int64_t)(stored->width * pixel_bytes + 1) * stored->height > INT_MAX)
        return report_error(
            report, STATUS_BAD_INPUT,
            "%s is %d x %d pixels; the limit for %s is %d million in all, so scale it down", name,
            stored->width, stored->height, stored->sample_bytes == 2 ? "16 bits" : "HDR",
            INT_MAX / pixel_bytes / 1000000);
    const char *damage = container_find_damage(file, stored->width, stored->height);
    return !damage || report_error(report, STATUS_BAD_INPUT, "%s is damaged: %s", name, damage);
}

static bool read_samples(Stored *stored, Bytes file, const char *name, Report *report) {
    const stbi_uc *data = (const stbi_uc *)file.data;
    int size = (int)file.size;
    int *width = &stored->width;
    int *height = &stored->height;
    errno = 0;
    stored->samples =
        stored->sample_bytes == 4
            ? (void *)stbi_loadf_from_memory(data, size, width, height, &stored->channels, 0)
        : stored->sample_bytes == 2
            ? (void *)stbi_load_16_from_memory(data, size, width, height, &stored->channels, 0)
            : (void *)stbi_load_from_memory(data, size, width, height, &stored->channels, 0);
    if (!stored->samples && errno == ENOMEM)
        report_no_memory(report);
    else if (!stored->samples)
        report_error(report, STATUS_BAD_INPUT, "%s is damaged or cut short", name);
    return stored->samples != NULL;
}

bool image_decode(Bytes file, const char *name, int channels, DeepImage *image, Report *report) {
    Stored stored = {0};
    *image = (DeepImage){0};
    if (!read_header(&stored, file, name, report) || !read_samples(&stored, file, name, report))
        return false;
    int orientation = container_orientation(file);
    bool transparent = has_transparency(&stored, container_format(file));
    *image = (DeepImage){stored.width, stored.height,
                         channels      ? channels
                         : transparent ? RGBA
                                       : RGB,
                         stored.sample_bytes == 4, NULL};
    image->pixels =
        orientation > 0 ? malloc(deep_image_count(image) * sizeof *image->pixels) : NULL;
    if (image->pixels)
        copy_upright(&stored, orientation, transparent, image);
    free(stored.samples);
    return image->pixels || report_no_memory(report);
}

bool image_load(const char *path, const char *key, int channels, DeepImage *image, Report *report) {
    *image = (DeepImage){0};
    Arena arena = {0};
    Bytes file = {0};
    const char *name = arena_format(&arena, "%s: \"%s\"", key, path);
    int error = name ? file_read(path, INT_MAX, &arena, &file) : ENOMEM;
    if (error == ENOMEM)
        report_no_memory(report);
    else if (error)
        report_error(report, STATUS_BAD_INPUT, "%s: cannot read \"%s\": %s", key, path,
                     strerror(error));
    bool ok = !error && image_decode(file, name, channels, image, report);
    arena_free(&arena);
    return ok;
}

DeepImage image_decode_as_1_0(Bytes file) {
    Report ignored = {0}; // only an allocation can fail here
    Stored stored = {0};
    bool ok = read_header(&stored, file, "", &ignored);
    stored.sample_bytes = stored.sample_bytes == 2 ? 2 : 1;
    ok = ok && read_samples(&stored, file, "", &ignored);
    DeepImage image = {stored.width, stored.height, RGB, false, NULL};
    image.pixels = ok ? malloc(deep_image_count(&image) * sizeof *image.pixels) : NULL;
    if (image.pixels)
        copy_upright(&stored, 1, false, &image);
    free(stored.samples);
    return image;
}
