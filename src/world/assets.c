#include "world/assets.h"

#include "base/maths.h"
#include "image/image.h"
#include "render/patterns.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

enum { DEEP_MAX = 65535, MAX_FACE = 4096 };

typedef const void *Loader(Assets *assets, const char *path, const char *key);

struct Asset {
    struct Asset *next;
    Loader *loader;
    const char *path;
    const void *content;
};

// Decoded files, as a TexelSource.
typedef struct {
    DeepImage faces[CUBE_FACES];
    float *linear; // NULL to take levels as they are
} Pictures;

static double level_value(const Pictures *pictures, uint16_t level) {
    if (!pictures->linear)
        return (double)level / DEEP_MAX;
    if (pictures->linear[level] == 0 && level > 0)
        pictures->linear[level] = (float)srgb_decode((double)level / DEEP_MAX);
    return pictures->linear[level];
}

static Vec3 pixel_at(const Pictures *pictures, int face, int x, int y) {
    const DeepImage *image = &pictures->faces[face];
    const uint16_t *pixel = image->pixels + 3 * ((ptrdiff_t)y * image->width + x);
    return (Vec3){level_value(pictures, pixel[0]), level_value(pictures, pixel[1]),
                  level_value(pictures, pixel[2])};
}

static Vec3 picture_source(const void *context, int face, double u, double v) {
    const Pictures *pictures = context;
    return pixel_at(pictures, face, (int)(u * pictures->faces[face].width),
                    (int)(v * pictures->faces[face].height));
}

// An equirectangular image has -z in its middle, +x to the right of that, and +y at its top.
static Vec3 panorama_source(const void *context, int face, double u, double v) {
    const Pictures *pictures = context;
    int width = pictures->faces[0].width;
    int height = pictures->faces[0].height;
    Vec3 to = cube_direction(face, u, v);
    double x = (1.5 + maths_atan2(to.x, -to.z) / 360) * width - 0.5; // a turn on, to stay positive
    double y = clamp(maths_atan2(sqrt(to.x * to.x + to.z * to.z), to.y) / 180 * height - 0.5, 0,
                     height - 1);
    Vec3 rows[2];
    for (int i = 0; i < 2; i++) {
        int row = min_int((int)y + i, height - 1);
        rows[i] = vec3_mix(pixel_at(pictures, 0, (int)x % width, row),
                           pixel_at(pictures, 0, ((int)x + 1) % width, row), x - floor(x));
    }
    return vec3_mix(rows[0], rows[1], y - floor(y));
}

const char *assets_path(Assets *assets, const char *path) {
    return path[0] == '/' ? path : arena_format(assets->arena, "%s%s", assets->folder, path);
}

void assets_note(Assets *assets, const void *content, size_t size) {
    assets->hash = XXH3_64bits_withSeed(content, size, assets->hash);
}

static bool load_image(Assets *assets, const char *path, const char *key, DeepImage *image) {
    if (!image_load(path, key, 3, image, assets->report))
        return false;
    assets_note(assets, &image->width, sizeof image->width);
    assets_note(assets, image->pixels, deep_image_count(image) * sizeof *image->pixels);
    return true;
}

static Pictures color_pictures(Assets *assets) {
    if (assets->srgb && !assets->linear)
        assets->linear = ARENA_NEW(assets->arena, float, DEEP_MAX + 1);
    return (Pictures){.linear = assets->linear};
}

static void free_pictures(Pictures *pictures) {
    for (int face = 0; face < CUBE_FACES; face++)
        free(pictures->faces[face].pixels);
}

static const void *load_texture(Assets *assets, const char *path, const char *key) {
    if (!path)
        return pattern_tartan(assets->arena, assets->srgb);
    Pictures pictures = color_pictures(assets);
    DeepImage *image = &pictures.faces[0];
    if (!load_image(assets, path, key, image))
        return NULL;
    const Texture *texture = texture_make(assets->arena, TEXELS_COLOR, image->width, image->height,
                                          1, picture_source, &pictures);
    free_pictures(&pictures);
    return texture;
}

static const void *load_height_map(Assets *assets, const char *path, const char *key) {
    if (!path)
        return pattern_quilt(assets->arena);
    Pictures pictures = {0};
    DeepImage *image = &pictures.faces[0];
    if (!load_image(assets, path, key, image))
        return NULL;
    const HeightMap *map =
        height_map_make(assets->arena, image->width, image->height, picture_source, &pictures);
    free_pictures(&pictures);
    return map;
}

// The folder's one image with this name, in any letter case.
static const char *find_face(Assets *assets, DIR *folder, const char *path, const char *name,
                             const char *key) {
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".bmp", ".tga", ".hdr"};
    const char *found = NULL;
    int count = 0;
    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        for (int i = 0;
             i < COUNT_OF(endings) && strncasecmp(entry->d_name, name, strlen(name)) == 0; i++) {
            if (strcasecmp(entry->d_name + strlen(name), endings[i]) == 0 && count++ == 0)
                found = arena_format(assets->arena, "%s/%s", path, entry->d_name);
        }
    }
    if (count == 1)
        return found;
    report_error(assets->report, STATUS_BAD_INPUT,
                 "%s: the folder \"%s\" has %d images named %s; expected one, such as %s.png", key,
                 path, count, name, name);
    return NULL;
}

static bool load_faces(Assets *assets, DIR *folder, const char *path, const char *key,
                       Pictures *pictures) {
    static const char *const names[CUBE_FACES] = {"posx", "negx", "posy", "negy", "posz", "negz"};
    bool ok = true;
    for (int face = 0; face < CUBE_FACES; face++) {
        const char *file = find_face(assets, folder, path, names[face], key);
        DeepImage *image = &pictures->faces[face];
        if (!file || !load_image(assets, file, key, image))
            ok = false;
        else if (ok && (image->width != image->height || image->width != pictures->faces[0].width ||
                        image->width > MAX_FACE))
            ok = report_error(
                assets->report, STATUS_BAD_INPUT,
                "%s: \"%s\" is %d x %d pixels; expected six squares of one size, up to %d a side",
                key, file, image->width, image->height, MAX_FACE);
    }
    return ok;
}

static const void *load_environment(Assets *assets, const char *path, const char *key) {
    if (!path)
        return pattern_landscape(assets->arena, assets->srgb);
    Pictures pictures = color_pictures(assets);
    DIR *folder = opendir(path);
    const Texture *cube = NULL;
    if (folder ? load_faces(assets, folder, path, key, &pictures)
               : load_image(assets, path, key, &pictures.faces[0])) {
        // A third of a panorama's width keeps all its detail at a face's centre.
        int side = folder ? pictures.faces[0].width
                          : clamp_int(pictures.faces[0].width / 3, 64, MAX_FACE / 2);
        cube = texture_make(assets->arena, TEXELS_COLOR, side, side, CUBE_FACES,
                            folder ? picture_source : panorama_source, &pictures);
    }
    if (folder)
        closedir(folder);
    free_pictures(&pictures);
    return cube;
}

static const void *load_once(Assets *assets, Loader *loader, const char *path, const char *key) {
    for (const struct Asset *asset = assets->loaded; asset; asset = asset->next) {
        if (asset->loader == loader && strcmp(asset->path, path ? path : "") == 0)
            return asset->content;
    }
    struct Asset *asset = ARENA_NEW(assets->arena, struct Asset, 1);
    const char *full_path = path ? assets_path(assets, path) : NULL;
    if (assets->arena->failed)
        return NULL;
    *asset =
        (struct Asset){assets->loaded, loader, path ? path : "", loader(assets, full_path, key)};
    assets->loaded = asset;
    return asset->content;
}

const Texture *assets_texture(Assets *assets, const char *path, const char *key) {
    return load_once(assets, load_texture, path, key);
}
const HeightMap *assets_height_map(Assets *assets, const char *path, const char *key) {
    return load_once(assets, load_height_map, path, key);
}
const Texture *assets_environment(Assets *assets, const char *path, const char *key) {
    return load_once(assets, load_environment, path, key);
}
