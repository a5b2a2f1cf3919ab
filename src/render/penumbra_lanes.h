// Percentage-closer soft shadows (Fernando, 2005) from a pyramid. Each search or filter is 3 x 3
// texels of the level that is as coarse as it is wide, so the cost does not grow with the softness.
#pragma once

#include "render/color_lanes.h"
#include "render/penumbra.h"

// Fragments in a shadow map's coordinates.
typedef struct {
    Floats x, y; // texels, with centres at whole numbers
    Floats level, slope_x, slope_y;
    bool is_in_map; // they are of a caster
} MapCoords;

typedef struct {
    Floats fraction; // of the filter that is in shadow
    Floats distance; // levels to the casters, times that fraction
} Blockers;

// A texel may hold both the receiver and a caster. Its mean then rises over the receiver's plane by
// the caster's share of the nearest's height. `texel_depth` is the levels in a texel of the map.
LANES_INLINE Blockers find_blockers(const Penumbra *penumbra, const MapCoords *at, Ints level,
                                    float texel_depth) {
    Floats size = from_bits((level + 127) << 23);
    Floats per_size = from_bits((127 - level) << 23);
    Ints width = gather_ints(penumbra->widths, level);
    Floats x = (at->x + (0.5F + (float)penumbra->left)) * per_size + (float)PENUMBRA_BORDER;
    Floats y = (at->y + (0.5F + (float)penumbra->top)) * per_size + (float)PENUMBRA_BORDER;
    x = minimum(maximum(x, splat(1)), to_floats(width - 2));
    y = minimum(maximum(y, splat(1)), to_floats(gather_ints(penumbra->heights, level) - 2));
    Ints first = gather_ints(penumbra->firsts, level) + (to_ints(y) - 1) * width + to_ints(x) - 1;
    x -= to_floats(to_ints(x));
    y -= to_floats(to_ints(y));
    // A quadratic B-spline.
    const Floats across[] = {0.5F * (1.0F - x) * (1.0F - x), 0.5F + x - x * x, 0.5F * x * x};
    const Floats down[] = {0.5F * (1.0F - y) * (1.0F - y), 0.5F + y - y * y, 0.5F * y * y};
    Floats step_x = at->slope_x * size;
    Floats step_y = at->slope_y * size;
    Floats bias = (size - 1.0F) *
                  (0.3F * texel_depth + 0.3F * (absolute(at->slope_x) + absolute(at->slope_y)));
    Floats row_plane = at->level + bias - step_x * (x + 0.5F) - step_y * (y + 0.5F);
    Floats least = 0.5F * texel_depth * size;
    Blockers found = {splat(0), splat(0)};
    for (int j = 0; j < 3; j++, first += width, row_plane += step_y) {
        Floats plane = row_plane;
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++, plane += step_x) {
            Ints texel = gather_ints(penumbra->texels, first + i);
            Floats mean = maximum(to_floats(texel & PENUMBRA_MEAN_MASK) - plane, splat(0));
            Floats rise = to_floats(texel >> PENUMBRA_RISE_SHIFT & PENUMBRA_RISE_MASK);
            Floats nearest = mean + rise * (float)PENUMBRA_RISE_UNIT;
            Floats share =
                minimum(mean / (at->is_in_map ? maximum(0.6F * nearest, least) : least), splat(1));
            Floats weight = across[i] * down[j] * to_floats(texel >> PENUMBRA_COVERAGE_SHIFT);
            found.fraction += weight * share;
            found.distance += weight * mean;
        }
    }
    return (Blockers){found.fraction * (1.0F / PENUMBRA_FULL),
                      found.distance * (1.0F / PENUMBRA_FULL)};
}

// Returns the fraction of the light that passes. A second, narrower search keeps contacts sharp.
static inline Floats penumbra_light(const Penumbra *penumbra, const MapCoords *at, Mask wanted,
                                    float texel_depth) {
    Blockers wide = find_blockers(penumbra, at, splat_int(penumbra->search), texel_depth);
    // A caster may have a blocker so near that only the finest level shows it.
    wanted &= at->is_in_map ? wanted : positive(wide.fraction);
    if (!any(wanted))
        return splat(1);
    Blockers near =
        find_blockers(penumbra, at, splat_int(max_int(penumbra->search - 2, 0)), texel_depth);
    Floats distance = (near.distance + 0.1F * wide.distance) /
                      maximum(near.fraction + 0.1F * wide.fraction, splat(1e-9F));
    Floats detail = clamped(log_2(maximum(distance * penumbra->spread, splat(1))), 0,
                            (float)penumbra->search - 0.001F);
    Ints level = to_ints(detail);
    Floats blend = detail - to_floats(level);
    Floats shade = (1.0F - blend) * find_blockers(penumbra, at, level, texel_depth).fraction;
    if (any(wanted & positive(blend)))
        shade += blend * find_blockers(penumbra, at, level + 1, texel_depth).fraction;
    return 1.0F - only(wanted, shade);
}
