#include "render/patterns.h"

#include "base/maths.h"

enum { TARTAN_SIZE = 512, QUILT_SIZE = 256, QUILT_CELLS = 8, LANDSCAPE_SIZE = 384 };

// The patterns are mixed in display values. Squaring them is a close enough conversion to linear
// light.
static Vec3 as_light(Vec3 color, const void *srgb) {
    return *(const bool *)srgb ? (Vec3){color.x * color.x, color.y * color.y, color.z * color.z}
                               : color;
}

static double smooth_step(double low, double high, double x) {
    double t = clamp((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

// Returns the colour of one yarn. The stripes are mirrored, and repeat four times across the
// texture.
static Vec3 yarn_color(int yarn) {
    static const struct {
        int yarns;
        Vec3 color;
    } stripes[] = {
        {2, {0.97, 0.93, 0.82}}, {20, {0.74, 0.11, 0.13}}, {8, {0.07, 0.13, 0.30}},
        {2, {0.96, 0.78, 0.22}}, {4, {0.07, 0.13, 0.30}},  {16, {0.06, 0.38, 0.28}},
        {3, {0.97, 0.93, 0.82}}, {9, {0.74, 0.11, 0.13}},
    };
    int place = yarn % 128 < 64 ? yarn % 128 : 127 - yarn % 128;
    int stripe = 0;
    while (stripe < COUNT_OF(stripes) - 1 && place >= stripes[stripe].yarns)
        place -= stripes[stripe++].yarns;
    return stripes[stripe].color;
}

// A 2/2 twill: the warp is on top along diagonals, for two yarns in four.
static Vec3 tartan(const void *srgb, int face, double u, double v) {
    (void)face;
    int x = (int)(u * TARTAN_SIZE);
    int y = (int)(v * TARTAN_SIZE);
    return as_light(vec3_mix(yarn_color(x), yarn_color(y), (x + y) % 4 < 2 ? 0.25 : 0.75), srgb);
}

// The quilt has a round pad in each square.
static Vec3 quilt(const void *unused, int face, double u, double v) {
    (void)unused, (void)face;
    double x = 2 * (u * QUILT_CELLS - floor(u * QUILT_CELLS)) - 1;
    double y = 2 * (v * QUILT_CELLS - floor(v * QUILT_CELLS)) - 1;
    double pad = (1 - x * x) * (1 - y * y);
    return (Vec3){pad * (2 - pad), 0, 0};
}

static double lattice_noise(double x, double y) {
    return maths_random(0, (uint64_t)(int64_t)(x + 4096 * y));
}

// Fractal value noise from 0 to 1, in four octaves. Its largest features are about one unit wide.
static double noise(double x, double y) {
    double sum = 0;
    for (int octave = 1; octave <= 8; octave *= 2) {
        double left = floor(x * octave);
        double top = floor(y * octave);
        double s = smooth_step(0, 1, x * octave - left);
        double t = smooth_step(0, 1, y * octave - top);
        sum +=
            ((lattice_noise(left, top) * (1 - s) + lattice_noise(left + 1, top) * s) * (1 - t) +
             (lattice_noise(left, top + 1) * (1 - s) + lattice_noise(left + 1, top + 1) * s) * t) /
            octave;
    }
    return sum / 1.875;
}

static const Vec3 HAZE = {0.96, 0.90, 0.80};

static Vec3 sky(Vec3 direction) {
    Vec3 color = vec3_mix(HAZE, (Vec3){0.50, 0.70, 0.93}, smooth_step(-0.05, 0.3, direction.y));
    color = vec3_mix(color, (Vec3){0.16, 0.36, 0.76}, smooth_step(0.15, 1, direction.y));
    double reach = 2 / (direction.y + 0.2);
    double cloud =
        smooth_step(0.5, 0.72, noise(direction.x * reach + 50, direction.z * reach + 50));
    color = vec3_mix(color, (Vec3){1, 0.99, 0.97}, cloud * smooth_step(0, 0.15, direction.y));
    double from_sun = vec3_distance(direction, vec3_unit((Vec3){-0.4, 0.8, 0.55}));
    double glare = 0.5 * smooth_step(0.45, 0, from_sun) + smooth_step(0.11, 0.05, from_sun);
    return vec3_mix(color, (Vec3){1, 1, 0.95}, fmin(glare, 1));
}

// How far a coordinate is into an even square (up to 0.5) or an odd one (down to -0.5).
static double into_square(double x) { return fabs(remainder(x + 0.5, 2)) - 0.5; }

// The ground is paved with squares, whose joints blur with distance so that they do not alias.
static Vec3 ground(Vec3 direction) {
    double reach = 2.5 / fmax(-direction.y, 1e-3);
    double blur = 0.0015 * reach * reach + 0.004;
    double checker = clamp(into_square(direction.x * reach) / blur, -1, 1) *
                     clamp(into_square(direction.z * reach) / blur, -1, 1);
    Vec3 color = vec3_mix((Vec3){0.33, 0.28, 0.25}, (Vec3){0.66, 0.58, 0.49}, 0.5 + 0.5 * checker);
    return vec3_mix(color, HAZE, 0.6 * smooth_step(0.3, 0, -direction.y));
}

static Vec3 landscape(const void *srgb, int face, double u, double v) {
    Vec3 direction = cube_direction(face, u, v);
    Vec3 color = direction.y > 0 ? sky(direction) : ground(direction);
    if (fabs(direction.y) < 0.15) {
        double ridge = 0.17 * noise(3 * direction.x + 20, 3 * direction.z + 20) - 0.02;
        double hill =
            smooth_step(0.004, -0.004, direction.y - ridge) * smooth_step(-0.02, 0, direction.y);
        color = vec3_mix(color, (Vec3){0.36, 0.46, 0.50}, hill);
    }
    return as_light(color, srgb);
}

Texture *pattern_tartan(Arena *arena, bool srgb) {
    return texture_make(arena, TEXELS_COLOR, TARTAN_SIZE, TARTAN_SIZE, 1, tartan, &srgb);
}

HeightMap *pattern_quilt(Arena *arena) {
    return height_map_make(arena, QUILT_SIZE, QUILT_SIZE, quilt, NULL);
}

Texture *pattern_landscape(Arena *arena, bool srgb) {
    return texture_make(arena, TEXELS_COLOR, LANDSCAPE_SIZE, LANDSCAPE_SIZE, CUBE_FACES, landscape,
                        &srgb);
}
