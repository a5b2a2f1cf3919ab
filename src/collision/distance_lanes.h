// Closest points between primitives, a vector of pairs at a time, in single precision.
#pragma once

#include "base/lanes_float4.h"
#include "collision/candidate.h"
#include "collision/distance.h"

static const float TINY = 1e-30F;

// The four points of each pair, measured from its first point so that they keep their precision.
typedef struct {
    Floats3 at[4]; // the first is the origin, and is never set or read
} PairPoints;

// As closest_points gives them.
typedef struct {
    Floats weights[4];
    Floats3 span; // from the second primitive to the first
    Floats distance;
} ClosestPoints;

// Fills in the points of consecutive candidates. The pair is not returned, as gcc would copy it
// with a slow string instruction.
LANES_INLINE void gather_pairs(PairPoints *pair, const Float4 *points,
                               const Candidate *candidates) {
    Float4Lanes first = JOIN_FLOAT4S(lane, points[candidates[lane].points[0]]);
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++) {
        Float4Lanes own = JOIN_FLOAT4S(lane, points[candidates[lane].points[k]]);
#pragma GCC unroll 4
        for (int row = 0; row < 4; row++)
            own.rows[row] -= first.rows[row];
        pair->at[k] = xyz_of(transposed(own));
    }
}

LANES_INLINE Floats3 weighted_sum(const PairPoints *pair, const Floats weights[4]) {
    return mul_add3(mul_add3(scale3(pair->at[1], weights[1]), pair->at[2], weights[2]), pair->at[3],
                    weights[3]);
}

LANES_INLINE Floats fraction_of(Floats part, Floats whole) {
    return clamped(part / maximum(whole, splat(TINY)), 0, 1);
}

LANES_INLINE void edge_edge_weights(const PairPoints *pair, Floats weights[4]) {
    Floats3 own = pair->at[1];
    Floats3 other = sub3(pair->at[3], pair->at[2]);
    Floats3 normal = cross3(own, other);
    Floats s = fraction_of(dot3(cross3(pair->at[2], other), normal), dot3(normal, normal));
    Floats t = fraction_of(dot3(sub3(scale3(own, s), pair->at[2]), other), dot3(other, other));
    s = fraction_of(dot3(mul_add3(pair->at[2], other, t), own), dot3(own, own));
    weights[0] = 1.0F - s;
    weights[1] = s;
    weights[2] = t - 1.0F;
    weights[3] = -t;
}

LANES_INLINE void vertex_triangle_weights(const PairPoints *pair, Floats weights[4]) {
    const Floats3 *corners = pair->at + 1;
    Floats3 normal = cross3(sub3(corners[1], corners[0]), sub3(corners[2], corners[0]));
    Floats scale = 1.0F / maximum(dot3(normal, normal), splat(TINY));
    Floats inner[3];
    Floats outer[3] = {0};
    Floats min = splat(INFINITY);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Floats3 start = corners[(k + 1) % 3];
        Floats3 side = sub3(corners[(k + 2) % 3], start);
        inner[k] = dot3(cross3(start, side), normal) * scale;
        Floats fraction = fraction_of(-dot3(start, side), dot3(side, side));
        Floats3 place = mul_add3(start, side, fraction);
        Mask nearer = less(dot3(place, place), min);
        min = minimum(dot3(place, place), min);
        outer[k] = choose(nearer, splat(0), outer[k]);
        outer[(k + 1) % 3] = choose(nearer, 1.0F - fraction, outer[(k + 1) % 3]);
        outer[(k + 2) % 3] = choose(nearer, fraction, outer[(k + 2) % 3]);
    }
    inner[0] = 1.0F - inner[1] - inner[2];
    Mask inside = positive(inner[0]) & positive(inner[1]) & positive(inner[2]);
    weights[0] = splat(1);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        weights[k + 1] = -choose(inside, inner[k], outer[k]);
}

LANES_INLINE ClosestPoints closest_points_lanes(PairType type, const PairPoints *pair) {
    ClosestPoints closest;
    if (type == PAIR_EDGE_EDGE)
        edge_edge_weights(pair, closest.weights);
    else
        vertex_triangle_weights(pair, closest.weights);
    closest.span = weighted_sum(pair, closest.weights);
    closest.distance = length_from(dot3(closest.span, closest.span));
    return closest;
}

// The gap between two primitives along a unit axis. It is a lower bound on their distance. If it is
// positive in two poses, the axis separates them all the straight way between those poses.
LANES_INLINE Floats separation_along_axis(PairType type, const PairPoints *pair, Floats3 axis) {
    Floats second = dot3(pair->at[1], axis);
    Floats others = maximum(dot3(pair->at[2], axis), dot3(pair->at[3], axis));
    return type == PAIR_EDGE_EDGE ? minimum(second, splat(0)) - others : -maximum(second, others);
}

// A lower bound on the pairs' distance, as they move straight from one pose to another.
LANES_INLINE Floats swept_separation(PairType type, const PairPoints *from, const PairPoints *to) {
    ClosestPoints closest = closest_points_lanes(type, from);
    Floats3 axis = scale3(closest.span, 1.0F / closest.distance);
    return minimum(separation_along_axis(type, from, axis), separation_along_axis(type, to, axis));
}
