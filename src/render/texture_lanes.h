// Trilinear mipmap lookups (Williams, 1983), on vectors.
#pragma once

#include "render/color_lanes.h"
#include "render/texture.h"

LANES_INLINE Floats3 fetch(const TextureLevel *level, TexelFormat format, Ints index) {
    Ints texel = gather_ints(level->texels, index);
    if (format == TEXELS_SLOPE)
        return (Floats3){to_floats((Ints)((Unsigneds)texel << 16) >> 16), to_floats(texel >> 16),
                         splat(0)};
    if (format == TEXELS_HDR)
        return scale3((Floats3){to_floats(texel & HDR_MAX), to_floats(texel >> 9 & HDR_MAX),
                                to_floats(texel >> 18 & HDR_MAX)},
                      from_bits(((texel >> 27 & 31) + (127 - HDR_EXPONENT_BIAS)) << 23));
    Floats3 root = {to_floats(texel & RED_MAX), to_floats(texel >> 11 & GREEN_MAX),
                    to_floats(texel >> 22 & BLUE_MAX)};
    return mul3(root, root);
}

// The two texels that a coordinate from 0 to 1 lies between.
typedef struct {
    Ints first, second;
    Floats fraction; // the weight of the second
} TexelPair;

LANES_INLINE TexelPair texel_pair(Floats coordinate, int size, bool repeats) {
    Floats shifted = coordinate * (float)size + 0.5F;
    Ints second = to_ints(shifted);
    return (TexelPair){
        choose_ints(equal_ints(second, splat_int(0)), splat_int(repeats ? size - 1 : 0),
                    second - 1),
        choose_ints(equal_ints(second, splat_int(size)), splat_int(repeats ? 0 : size - 1), second),
        shifted - to_floats(second),
    };
}

LANES_INLINE Floats3 bilinear(const TextureLevel *level, TexelFormat format, bool repeats,
                              Ints face, Floats u, Floats v) {
    TexelPair x = texel_pair(u, level->width, repeats);
    TexelPair y = texel_pair(v, level->height, repeats);
    Ints upper = (face * level->height + y.first) * level->width;
    Ints lower = (face * level->height + y.second) * level->width;
    return mix3(mix3(fetch(level, format, upper + x.first), fetch(level, format, upper + x.second),
                     x.fraction),
                mix3(fetch(level, format, lower + x.first), fetch(level, format, lower + x.second),
                     x.fraction),
                y.fraction);
}

// u and v are from 0 to 1. `footprint` is the square of a pixel's width in texels.
LANES_INLINE Floats3 trilinear(const Texture *texture, TexelFormat format, bool repeats, Ints face,
                               Floats u, Floats v, Floats footprint) {
    Floats detail =
        clamped(0.5F * log_2(maximum(footprint, splat(1))), 0, (float)(texture->level_count - 1));
    // Lanes seldom span more than two levels, so take each level that any lane wants.
    Floats3 sum = splat3((Float3){0});
    for (int level = 0; any(less(splat((float)level - 1), detail)); level++) {
        Floats weight = maximum(1.0F - absolute(detail - (float)level), splat(0));
        if (any(positive(weight)))
            sum = mul_add3(sum, bilinear(&texture->levels[level], format, repeats, face, u, v),
                           weight);
    }
    if (format == TEXELS_HDR)
        return sum;
    Float3 unit = {1.0F / (RED_MAX * RED_MAX), 1.0F / (GREEN_MAX * GREEN_MAX),
                   1.0F / (BLUE_MAX * BLUE_MAX)};
    return format == TEXELS_SLOPE ? scale3(sum, splat(1.0F / SLOPE_MAX)) : mul3(sum, splat3(unit));
}

LANES_INLINE Floats wrapped(Floats coordinate) {
    Floats limited = clamped(coordinate, -1e9F, 1e9F);
    return limited - floored(limited);
}

// Brings a coordinate to where a lookup that repeats shows what the mode asks for.
LANES_INLINE Floats addressed(Floats coordinate, Wrap wrap, int size) {
    if (wrap == WRAP_REPEAT)
        return coordinate;
    if (wrap == WRAP_MIRROR)
        coordinate = 1.0F - absolute(2.0F * wrapped(0.5F * coordinate) - 1.0F);
    return clamped(coordinate, 0.5F / (float)size, 1 - 0.5F / (float)size);
}

// Samples a cube map in a direction. `turn` is the square of a pixel's width in radians.
static inline Floats3 sample_cube(const Texture *cube, Floats3 direction, Floats turn) {
    Floats3 size = {absolute(direction.x), absolute(direction.y), absolute(direction.z)};
    Mask on_x = less(maximum(size.y, size.z), size.x);
    Mask on_y = less(size.z, size.y);
    Floats major = choose(on_x, direction.x, choose(on_y, direction.y, direction.z));
    Mask forward = positive(major);
    Floats sign = choose(forward, splat(1), splat(-1));
    Floats s = choose(on_x, -direction.z * sign, choose(on_y, direction.x, direction.x * sign));
    Floats t = choose(on_x, -direction.y, choose(on_y, direction.z * sign, -direction.y));
    Ints face = choose_ints(on_x, splat_int(0), choose_ints(on_y, splat_int(2), splat_int(4))) +
                choose_ints(forward, splat_int(0), splat_int(1));
    Floats scale = 0.5F / absolute(major);
    float texels_per_radian = 0.5F * (float)cube->levels[0].width;
    Floats u = clamped(s * scale + 0.5F, 0, 1);
    Floats v = clamped(t * scale + 0.5F, 0, 1);
    Floats footprint = turn * (texels_per_radian * texels_per_radian);
    return cube->format == TEXELS_HDR ? trilinear(cube, TEXELS_HDR, false, face, u, v, footprint)
                                      : trilinear(cube, TEXELS_COLOR, false, face, u, v, footprint);
}
