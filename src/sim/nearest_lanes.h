// Where a vertex and a triangle, or two edges, come nearest.
#pragma once

#include "base/lanes_float4.h"
#include "sim/clash.h"

static const float TINY = 1e-30F;

// A vector's worth of pairs in one pose, from the first point of each.
typedef struct {
    Floats3 at[4];
} Poses;

typedef struct {
    Floats weights[4];
    Floats3 span; // from the second feature to the first
    Floats distance;
} Gaps;

LANES_INLINE Poses gather_poses(const Float4 *points, const PairBlock *block, int column) {
    Floats3 first = gather_float4s(points, block->points[0] + column);
    Poses poses = {0};
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++)
        poses.at[k] = sub3(gather_float4s(points, block->points[k] + column), first);
    return poses;
}

LANES_INLINE Floats3 weighted_sum(const Poses *poses, const Floats weights[4]) {
    return mul_add3(mul_add3(scale3(poses->at[1], weights[1]), poses->at[2], weights[2]),
                    poses->at[3], weights[3]);
}

LANES_INLINE Floats fraction_of(Floats part, Floats whole) {
    return clamped(part / maximum(whole, splat(TINY)), 0, 1);
}

LANES_INLINE void weigh_edges(const Poses *poses, Floats weights[4]) {
    Floats3 own = poses->at[1];
    Floats3 other = sub3(poses->at[3], poses->at[2]);
    Floats3 normal = cross3(own, other);
    Floats s = fraction_of(dot3(cross3(poses->at[2], other), normal), dot3(normal, normal));
    Floats t = fraction_of(dot3(sub3(scale3(own, s), poses->at[2]), other), dot3(other, other));
    s = fraction_of(dot3(mul_add3(poses->at[2], other, t), own), dot3(own, own));
    weights[0] = 1.0F - s;
    weights[1] = s;
    weights[2] = t - 1.0F;
    weights[3] = -t;
}

LANES_INLINE void weigh_triangle(const Poses *poses, Floats weights[4]) {
    const Floats3 *corners = poses->at + 1;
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

LANES_INLINE Gaps find_gaps(Kind kind, const Poses *poses) {
    Gaps gaps;
    if (kind == EDGES)
        weigh_edges(poses, gaps.weights);
    else
        weigh_triangle(poses, gaps.weights);
    gaps.span = weighted_sum(poses, gaps.weights);
    gaps.distance = length_from(dot3(gaps.span, gaps.span));
    return gaps;
}

// The room between two features along a unit axis. They are no nearer than that, whatever the axis;
// and if it is positive in two poses, it is so all the straight way between them.
LANES_INLINE Floats room_along(Kind kind, const Poses *poses, Floats3 axis) {
    Floats second = dot3(poses->at[1], axis);
    Floats others = maximum(dot3(poses->at[2], axis), dot3(poses->at[3], axis));
    return kind == EDGES ? minimum(second, splat(0)) - others : -maximum(second, others);
}

LANES_INLINE Floats room_between(Kind kind, const Poses *from, const Poses *to) {
    Gaps gaps = find_gaps(kind, from);
    Floats3 axis = scale3(gaps.span, 1.0F / gaps.distance);
    return minimum(room_along(kind, from, axis), room_along(kind, to, axis));
}
