// Shadow lookups, on vectors.
//
// Away from any depth discontinuity, one texel decides. Near one, percentage-closer filtering
// (Reeves, Salesin and Cook, 1987) compares 8 x 8 texels with the receiver's own plane. The kernel
// widens with the distance to the caster, as in percentage-closer soft shadows (Fernando, 2005).
#pragma once

#include "render/penumbra_lanes.h"
#include "render/shadow.h"

// Normal-offset bias, in texel widths. A caster is offset so that it does not shadow itself, and
// the ground so that cloth lying flat on it has no jagged rim.
static const float CASTER_BIAS = 1.25F;
static const float GROUND_BIAS = 0.5F;
static const float STEEPEST_CASTER = 1.2F; // a tangent, for soft shadows
// A shadow is softest at this distance from its caster, in texel widths.
static const float SOFTEST_DISTANCE = 40;

// The filter rounds the receiver's slopes to whole levels, so its plane may be off by this many
// levels: half a level for each texel, along each axis.
static const float FILTER_ROUNDING = FILTER_REACH;

// What the filter needs of each fragment.
typedef struct {
    int32_t first_tap[LANES]; // the index of the filter's first texel in the map
    int32_t level[LANES];     // of the fragment's plane at that texel
    int32_t slope_x[LANES], slope_y[LANES];
    int32_t phase_x[LANES], phase_y[LANES];
} Receivers;

typedef int16_t Taps __attribute__((vector_size(2 * FILTER_TAPS), aligned(2)));
_Static_assert(FILTER_TAPS == 8, "filtered_shade lists their offsets");

#if defined(__x86_64__)

#include <emmintrin.h>
LANES_INLINE Taps higher_taps(Taps a, Taps b) {
    return (Taps)_mm_max_epi16((__m128i)a, (__m128i)b);
}
#define SHIFTED(taps, count) ((Taps)_mm_srli_si128((__m128i)(taps), 2 * (count)))

#else

#include <arm_neon.h>
LANES_INLINE Taps higher_taps(Taps a, Taps b) {
    return (Taps)vmaxq_s16((int16x8_t)a, (int16x8_t)b);
}
#define SHIFTED(taps, count) ((Taps)vextq_s16((int16x8_t)(taps), (int16x8_t)(taps), count))

#endif

LANES_INLINE int highest_tap(Taps a) {
    a = higher_taps(a, SHIFTED(a, 4));
    a = higher_taps(a, SHIFTED(a, 2));
    return higher_taps(a, SHIFTED(a, 1))[0];
}

LANES_INLINE int sum_of_taps(Taps a) {
    a += SHIFTED(a, 4);
    a += SHIFTED(a, 2);
    return (a + SHIFTED(a, 1))[0];
}

// Returns how much of the filter is in shadow, out of FILTER_SUM². `widths_per_level` converts the
// distance to a caster into the index of a kernel.
LANES_INLINE int32_t filtered_shade(const Shadows *shadows, const ShadowMap *map,
                                    const Receivers *at, int lane, float widths_per_level) {
    Taps surface =
        (int16_t)at->level[lane] + (int16_t)at->slope_x[lane] * (Taps){0, 1, 2, 3, 4, 5, 6, 7};
    const int16_t *levels = map->levels + at->first_tap[lane];
    Taps heights[FILTER_TAPS];
    Taps highest = {0};
    for (int j = 0; j < FILTER_TAPS; j++, surface += (int16_t)at->slope_y[lane]) {
        heights[j] = *(const Taps *)(levels + j * map->view.width) - surface;
        highest = higher_taps(highest, heights[j]);
    }
    int width = min_int((int)((float)highest_tap(highest) * widths_per_level), FILTER_WIDTHS - 1);
    const int16_t *row_weights = shadows->weights[width][at->phase_y[lane]];
    Taps shade = {0};
    for (int j = 0; j < FILTER_TAPS; j++)
        shade += (heights[j] > 0) & row_weights[j];
    return sum_of_taps(shade * *(const Taps *)shadows->weights[width][at->phase_x[lane]]);
}

// Returns the fraction of light that passes, for the lanes in `bits`.
static inline Floats filter(const Shadows *shadows, const ShadowMap *map, const MapCoords *at,
                            unsigned bits) {
    Ints column = to_ints(at->x) + (1 - FILTER_REACH);
    Ints row = to_ints(at->y) + (1 - FILTER_REACH);
    Receivers receivers;
    store_ints(receivers.first_tap, row * map->view.width + column);
    Floats slope_x = floored(at->slope_x + 0.5F);
    Floats slope_y = floored(at->slope_y + 0.5F);
    store_ints(receivers.level, to_ints(at->level + slope_x * (to_floats(column) - at->x) +
                                        slope_y * (to_floats(row) - at->y)));
    store_ints(receivers.slope_x, to_ints(slope_x));
    store_ints(receivers.slope_y, to_ints(slope_y));
    store_ints(receivers.phase_x, to_ints(at->x * (float)FILTER_PHASES) & (FILTER_PHASES - 1));
    store_ints(receivers.phase_y, to_ints(at->y * (float)FILTER_PHASES) & (FILTER_PHASES - 1));
    float widths_per_level = FILTER_WIDTHS / (SOFTEST_DISTANCE * map->levels_per_texel);
    int32_t shades[LANES] = {0};
    for (; bits; bits &= bits - 1)
        shades[__builtin_ctz(bits)] =
            filtered_shade(shadows, map, &receivers, __builtin_ctz(bits), widths_per_level);
    return 1.0F - to_floats(load_ints(shades)) * (1.0F / (FILTER_SUM * FILTER_SUM));
}

LANES_INLINE Floats axis32_at(Axis32 axis, Floats3 position) {
    return dot3(position, splat3(axis.along)) + axis.offset;
}

// Returns the fraction of light that reaches the wanted fragments, and 1 for the others. `normal`
// faces the light, and `offset` runs to a point light, or is the unit vector toward a directional
// one.
LANES_INLINE Floats sample_shadow_map(const Shadows *shadows, const ShadowMap *map, bool parallel,
                                      Mask wanted, Floats3 position, Floats3 normal, Floats3 offset,
                                      float bias) {
    position =
        mul_add3(position, normal,
                 bias * (float)map->texel * (parallel ? splat(1) : axis32_at(map->w, position)));
    Floats scale = parallel ? splat(1) : 1.0F / axis32_at(map->w, position);
    Floats x = axis32_at(map->x, position) * scale - 0.5F;
    Floats y = axis32_at(map->y, position) * scale - 0.5F;
    int margin = map->penumbra.texels ? -(2 << map->penumbra.search) : FILTER_REACH;
    wanted &= less(splat((float)margin), minimum(x, y)) &
              less(x, splat((float)(map->view.width - margin - 1))) &
              less(y, splat((float)(map->view.height - margin - 1)));
    if (!any(wanted))
        return splat(1);
    Floats level =
        (axis32_at(map->z, position) * scale - map->farthest) * map->levels_per_inv_depth;
    Floats tilt = -1.0F / dot3(normal, offset);
    MapCoords at = {
        only(wanted, x),
        only(wanted, y),
        clamped(level, LEVEL_FARTHEST, LEVEL_NEAREST + LEVEL_MAX_SLOPE) + FILTER_ROUNDING,
        clamped(dot3(normal, splat3(map->slope_axis_x)) * tilt, -LEVEL_MAX_SLOPE, LEVEL_MAX_SLOPE),
        clamped(dot3(normal, splat3(map->slope_axis_y)) * tilt, -LEVEL_MAX_SLOPE, LEVEL_MAX_SLOPE),
        bias == CASTER_BIAS,
    };
    // A steep plane would pass in front of a caster that is beside it. A curved receiver is better
    // off shading itself there, where it has little light to lose.
    if (map->penumbra.texels && at.is_in_map) {
        Floats steepness = square_root(at.slope_x * at.slope_x + at.slope_y * at.slope_y);
        Floats kept =
            1.0F / maximum(steepness * (1 / (STEEPEST_CASTER * map->levels_per_texel)), splat(1));
        at.slope_x *= kept;
        at.slope_y *= kept;
    }
    if (map->penumbra.texels)
        return penumbra_light(&map->penumbra, &at, wanted, map->levels_per_texel);
    Ints column = to_ints(at.x + 0.5F);
    Ints row = to_ints(at.y + 0.5F);
    Ints nearest = gather_shorts(map->levels, row * map->view.width + column);
    Floats surface =
        at.level + at.slope_x * (to_floats(column) - x) + at.slope_y * (to_floats(row) - y);
    Floats light = choose(wanted & less(surface, to_floats(nearest)), splat(0), splat(1));
    Mask near_edge = wanted & equal_ints(nearest & NEAR_EDGE, splat_int(NEAR_EDGE));
    return any(near_edge)
               ? choose(near_edge, filter(shadows, map, &at, mask_bits(near_edge)), light)
               : light;
}

// Like sample_shadow_map, with whichever of a light's maps faces each fragment.
static inline Floats light_reaching(const Shadows *shadows, const Shadow *shadow, Mask wanted,
                                    Floats3 position, Floats3 normal, Floats3 offset, float bias) {
    if (shadow->map_count == 1)
        return shadow->maps[0].used ? sample_shadow_map(shadows, shadow->maps, true, wanted,
                                                        position, normal, offset, bias)
                                    : splat(1);
    Ints face = splat_int(0);
    Floats straightest = splat(0);
    for (int k = 0; k < shadow->map_count; k++) {
        Floats ahead = -dot3(offset, splat3(float3_from(shadow->maps[k].forward)));
        face = choose_ints(less(straightest, ahead), splat_int(k), face);
        straightest = maximum(ahead, straightest);
    }
    Floats light = splat(1);
    for (int k = 0; k < shadow->map_count; k++) {
        Mask here = wanted & equal_ints(face, splat_int(k));
        if (shadow->maps[k].used && any(here))
            light *= sample_shadow_map(shadows, &shadow->maps[k], false, here, position, normal,
                                       offset, bias);
    }
    return light;
}
