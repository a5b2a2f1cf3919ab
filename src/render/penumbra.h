// A pyramid over a shadow map, from which a light with a size casts shadows of any softness.
// penumbra_lanes.h has the lookup.
#pragma once

#include "base/isa.h"

#include <stdint.h>

enum {
    PENUMBRA_LEVELS = 8,
    PENUMBRA_ALIGNMENT = 1 << (PENUMBRA_LEVELS - 1), // texels of the map
    PENUMBRA_BORDER = 3,                             // empty texels around each level
};

// A texel has the casters' mean level in its low bits, then how far the nearest is above that, and
// then the fraction of it that they cover.
enum {
    PENUMBRA_MEAN_MASK = (1 << 14) - 1,
    PENUMBRA_RISE_SHIFT = 14,
    PENUMBRA_RISE_MASK = (1 << 10) - 1,
    PENUMBRA_RISE_UNIT = 16,
    PENUMBRA_COVERAGE_SHIFT = 24,
    PENUMBRA_FULL = 127,
};

typedef struct {
    int32_t *texels; // NULL for a light with no size
    int32_t firsts[PENUMBRA_LEVELS], widths[PENUMBRA_LEVELS], heights[PENUMBRA_LEVELS];
    int left, top; // of the map in level 0, which keeps coarse texels fixed in the world
    float spread;  // texels of a penumbra's radius, for each level of distance from its caster
    int search;    // the level that holds the widest penumbra
} Penumbra;

// The texels for a map of this size.
static inline int penumbra_size(int side) {
    int widest = side + PENUMBRA_ALIGNMENT + 2 * PENUMBRA_BORDER + 16;
    return widest * widest / 2 * 3;
}

// Fills in all but `left`, `top`, `spread` and `search`. A map's level is negative where it is
// empty.
typedef void BuildPenumbra(Penumbra *penumbra, const int16_t *levels, int width, int height);
ISA_DECLARE(BuildPenumbra, penumbra_build);
