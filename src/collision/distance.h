// Closest points between primitives, in double precision. distance_lanes.h has the vector versions.
// Ericson 2005, "Real-Time Collision Detection", section 5.1, describes the methods.
#pragma once

#include "base/vec.h"

// Two triangle meshes can first touch in only these two ways. A pair's four points are those of its
// first primitive, and then those of its second.
typedef enum { PAIR_VERTEX_TRIANGLE, PAIR_EDGE_EDGE } PairType;

// How many of a pair's points belong to its first primitive.
static inline int pair_first_count(PairType type) { return type == PAIR_EDGE_EDGE ? 2 : 1; }

// Returns the shortest vector from the second primitive to the first. That vector is the sum of the
// points times their `weights`, which are barycentric, and negative for the second primitive.
Vec3 closest_points(PairType type, const Vec3 points[4], double weights[4]);

// The barycentric coordinates of the triangle's closest point to `point`.
Vec3 closest_point_on_triangle(const Vec3 corners[3], Vec3 point);

static inline Vec3 triangle_point(const Vec3 corners[3], Vec3 barycentric) {
    return vec3_mul_add(
        vec3_mul_add(vec3_scale(corners[0], barycentric.x), corners[1], barycentric.y), corners[2],
        barycentric.z);
}
