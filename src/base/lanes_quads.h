// Moves points between lanes and memory where each has its x, y and z together. That takes one
// access a point, which for scattered points is several times as fast as a gather of each axis.
#pragma once

#include "base/lanes.h"

// A quad for each lane, in the order that quad_in knows.
typedef union {
    Floats rows[4];
    Quad quads[LANES];
} Quads;

// Swaps rows and columns within each group of four lanes.
LANES_INLINE Quads transposed(Quads a) {
#if LANES > 1
    for (int round = 0; round < 2; round++)
        a = (Quads){{weave_low(a.rows[0], a.rows[2]), weave_high(a.rows[0], a.rows[2]),
                     weave_low(a.rows[1], a.rows[3]), weave_high(a.rows[1], a.rows[3])}};
#endif
    return a;
}

LANES_INLINE Quads to_quads(Floats3 a) { return transposed((Quads){{a.x, a.y, a.z, splat(0)}}); }

LANES_INLINE Quad quad_in(const Quads *a, int lane) {
    return a->quads[lane % 4 * (LANES / 4) + lane / 4];
}

LANES_INLINE Floats3 gather_quads(const Quad *from, const int32_t *index) {
#if LANES > 1
    Quads a = transposed((Quads){{join_quads(from, index), join_quads(from, index + 1),
                                  join_quads(from, index + 2), join_quads(from, index + 3)}});
#else
    Quads a = {.quads = {from[*index]}};
#endif
    return (Floats3){a.rows[0], a.rows[1], a.rows[2]};
}

LANES_INLINE void store_quads(Quad *to, Floats3 a) {
    Quads quads = to_quads(a);
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++)
        to[lane] = quad_in(&quads, lane);
}

// Loads consecutive sums, and clears them.
LANES_INLINE Floats3 take_quads(Quad *sums) {
    Floats3 a = gather_quads(sums, LANE_NUMBERS);
    memset(sums, 0, LANES * sizeof *sums);
    return a;
}

// Adds each lane's `count` values to the sums that their indices name. It goes lane by lane, so the
// order of the additions does not depend on the width. Rows of `index` are MAX_LANES apart.
LANES_INLINE void add_to_quads(Quad *sums, const int32_t *index, const Quads *values, int count) {
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) {
#pragma GCC unroll 6
        for (int k = 0; k < count; k++)
            sums[index[k * MAX_LANES + lane]] += quad_in(&values[k], lane);
    }
}
