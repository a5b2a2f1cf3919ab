// Shadow lookups, on vectors.
//
// Away from any step in depth, one texel decides. Near one, a filter compares 8 x 8 texels with the
// receiver's own plane, and grows softer with the distance to the caster.
#pragma once

#include "base/lanes.h"
#include "render/shadow.h"

// Texel widths that a surface is lifted by: a caster, so that it does not shadow itself; the
// ground, so that cloth lying flat on it has no jagged rim.
static const float CASTER_LIFT = 1.25F;
static const float GROUND_LIFT = 0.5F;
// Texel widths from a caster at which its shadow is softest.
static const float SOFTEST_DISTANCE = 40;

// Where fragments fall in a map, and how their surface slopes there.
typedef struct {
    float x[LANES], y[LANES]; // texels, with centres at whole numbers
    float level[LANES], slope_x[LANES], slope_y[LANES];
} Receivers;

typedef int16_t Taps __attribute__((vector_size(2 * FILTER_TAPS), aligned(2)));

_Static_assert(FILTER_TAPS == 8, "filter_shadow lists their offsets");

static inline float filter_shadow(const Shadows *shadows, const ShadowMap *map, const Receivers *at,
                                  int lane) {
    int column = (int)at->x[lane];
    int row = (int)at->y[lane];
    float phase_x = at->x[lane] - (float)column;
    float phase_y = at->y[lane] - (float)row;
    float level = at->level[lane] - at->slope_x[lane] * phase_x -
                  at->slope_y[lane] * (phase_y + FILTER_REACH - 1);
    Taps surface = (int16_t)level + (int16_t)at->slope_x[lane] * (Taps){-3, -2, -1, 0, 1, 2, 3, 4};
    const int16_t *levels =
        map->levels + (row + 1 - FILTER_REACH) * map->view.width + column + 1 - FILTER_REACH;
    Taps blocked[FILTER_TAPS];
    Taps highest = {0};
    for (int j = 0; j < FILTER_TAPS; j++, surface += (int16_t)at->slope_y[lane]) {
        Taps height = *(const Taps *)(levels + j * map->view.width) - surface;
        blocked[j] = height > 0;
        Taps higher = height > highest;
        highest = (higher & height) | (~higher & highest);
    }
    int distance = 0;
    for (int i = 0; i < FILTER_TAPS; i++)
        distance = max_int(distance, highest[i]);
    if (distance == 0)
        return 1;
    int width =
        min_int((int)((float)distance * FILTER_WIDTHS / (SOFTEST_DISTANCE * map->levels_per_texel)),
                FILTER_WIDTHS - 1);
    const int16_t *row_weights = shadows->weights[width][(int)(phase_y * FILTER_PHASES)];
    Taps shade = {0};
    for (int j = 0; j < FILTER_TAPS; j++)
        shade += blocked[j] & row_weights[j];
    shade *= *(const Taps *)shadows->weights[width][(int)(phase_x * FILTER_PHASES)];
    int16_t total = 0;
    for (int i = 0; i < FILTER_TAPS; i++)
        total = (int16_t)(total + shade[i]);
    return 1 - (float)total / (FILTER_SUM * FILTER_SUM);
}

LANES_INLINE Floats along_axis(Axis axis, Floats3 position) {
    return dot3(position, splat3(float3_from(axis.along))) + (float)axis.offset;
}

// The share of light that reaches the wanted fragments; 1 for the others. `normal` faces the light,
// and `offset` runs from the light to the fragments, or is a directional light's direction.
static inline Floats look_in_map(const Shadows *shadows, const ShadowMap *map, Mask wanted,
                                 Floats3 position, Floats3 normal, Floats3 offset, float lift) {
    const View *view = &map->view;
    position = along3(position, normal, lift * (float)map->texel * along_axis(view->w, position));
    Floats scale = 1.0F / along_axis(view->w, position);
    Floats x = along_axis(view->x, position) * scale - 0.5F;
    Floats y = along_axis(view->y, position) * scale - 0.5F;
    wanted &= less(splat(FILTER_REACH), minimum(x, y)) &
              less(x, splat((float)(view->width - FILTER_REACH - 1))) &
              less(y, splat((float)(view->height - FILTER_REACH - 1)));
    if (!any(wanted))
        return splat(1);
    Floats level =
        (along_axis(view->z, position) * scale - map->farthest) * map->levels_per_closeness;
    level = clamped(level, LEVEL_FARTHEST, LEVEL_NEAREST + LEVEL_MAX_SLOPE) +
            4; // for rounding in the filter
    Floats tilt = map->levels_per_closeness * (float)map->texel / dot3(normal, offset);
    Floats slope_x = clamped(dot3(normal, splat3(float3_from(map->right))) * tilt, -LEVEL_MAX_SLOPE,
                             LEVEL_MAX_SLOPE);
    Floats slope_y = clamped(dot3(normal, splat3(float3_from(map->down))) * tilt, -LEVEL_MAX_SLOPE,
                             LEVEL_MAX_SLOPE);
    Ints column = to_ints(only(wanted, x + 0.5F));
    Ints row = to_ints(only(wanted, y + 0.5F));
    Ints nearest = gather_shorts(map->levels, row * view->width + column);
    Floats surface = level + slope_x * (to_floats(column) - x) + slope_y * (to_floats(row) - y);
    Floats light = choose(wanted & less(surface, to_floats(nearest)), splat(0), splat(1));
    unsigned filtered = mask_bits(wanted & equal_ints(nearest & NEAR_EDGE, splat_int(NEAR_EDGE)));
    if (!filtered)
        return light;
    Receivers at;
    float lights[LANES];
    store(at.x, x);
    store(at.y, y);
    store(at.level, level);
    store(at.slope_x, slope_x);
    store(at.slope_y, slope_y);
    store(lights, light);
    for (; filtered; filtered &= filtered - 1)
        lights[__builtin_ctz(filtered)] = filter_shadow(shadows, map, &at, __builtin_ctz(filtered));
    return load(lights);
}

// As look_in_map, with whichever of a light's maps faces each fragment.
LANES_INLINE Floats light_reaching(const Shadows *shadows, const Shadow *shadow, Mask wanted,
                                   Floats3 position, Floats3 normal, Floats3 offset, float lift) {
    Ints face = splat_int(0);
    Floats straightest = splat(0);
    for (int k = 0; k < shadow->map_count && shadow->map_count > 1; k++) {
        Floats ahead = dot3(offset, splat3(float3_from(shadow->maps[k].forward)));
        face = choose_ints(less(straightest, ahead), splat_int(k), face);
        straightest = maximum(ahead, straightest);
    }
    Floats light = splat(1);
    for (int k = 0; k < shadow->map_count; k++) {
        Mask here = wanted & equal_ints(face, splat_int(k));
        if (shadow->maps[k].used && any(here))
            light *= look_in_map(shadows, &shadow->maps[k], here, position, normal, offset, lift);
    }
    return light;
}
