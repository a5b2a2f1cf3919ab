#include "image/image.h"

#include "base/maths.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

// Only the decoders that we have reason to trust.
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

static bool decode(Bytes file, const char *path, const char *key, DeepImage *image,
                   Report *report) {
    const stbi_uc *data = (const stbi_uc *)file.data;
    int channels = 0;
    // stb_image's own reason for a failure is often that of the last format that it tried.
    errno = 0;
    bool known =
        stbi_info_from_memory(data, (int)file.size, &image->width, &image->height, &channels);
    if (errno == ENOMEM)
        return report_no_memory(report);
    if (!known || image->width < 1 || image->height == 0)
        return report_error(report, STATUS_BAD_INPUT,
                            "%s: \"%s\" is not a PNG, JPEG, BMP, TGA or HDR image", key, path);
    // A BMP stored from the top has a negative height.
    if (image->width > MAX_IMAGE_SIDE || image->height > MAX_IMAGE_SIDE ||
        image->height < -MAX_IMAGE_SIDE)
        return report_error(
            report, STATUS_BAD_INPUT,
            "%s: \"%s\" is %d x %d pixels; the limit is %d a side, so scale it down", key, path,
            image->width, image->height, MAX_IMAGE_SIDE);
    image->pixels = stbi_load_16_from_memory(data, (int)file.size, &image->width, &image->height,
                                             &channels, image->channels);
    if (image->pixels)
        return true;
    if (errno == ENOMEM)
        return report_no_memory(report);
    return report_error(report, STATUS_BAD_INPUT, "%s: \"%s\" is damaged (%s)", key, path,
                        stbi_failure_reason());
}

bool image_load(const char *path, const char *key, int channels, DeepImage *image, Report *report) {
    *image = (DeepImage){.channels = channels};
    Arena arena = {0};
    Bytes file = {0};
    int error = file_read(path, INT_MAX, &arena, &file);
    if (error == ENOMEM)
        report_no_memory(report);
    else if (error)
        report_error(report, STATUS_BAD_INPUT, "%s: cannot read \"%s\": %s", key, path,
                     strerror(error));
    bool ok = !error && decode(file, path, key, image, report);
    arena_free(&arena);
    return ok;
}
