// The geometry of an edge through a triangle.
#pragma once

#include "sim/clash.h"

typedef struct {
    Vec3 place;
    double fraction; // of the way along the edge
    Vec3 weights;    // of the triangle's corners
    Vec3 normal;
} Piercing;

static inline Vec3 corner_at(const Features *features, const Float4 *pose, int feature,
                             int corner) {
    return vec3_of(pose[corner_of(features, feature, corner)]);
}

static inline bool pierces(const Features *features, const Float4 *pose, int edge, int triangle,
                           Piercing *piercing) {
    Vec3 start = corner_at(features, pose, edge, 0);
    Vec3 span = vec3_sub(corner_at(features, pose, edge, 1), start);
    Vec3 to[3];
    for (int k = 0; k < 3; k++)
        to[k] = vec3_sub(corner_at(features, pose, triangle, k), start);
    Vec3 normal = vec3_cross(vec3_sub(to[1], to[0]), vec3_sub(to[2], to[0]));
    double depth = vec3_dot(to[0], normal);
    double rate = vec3_dot(span, normal);
    if (!(depth * (rate - depth) > 0))
        return false;
    Vec3 weights = vec3_scale((Vec3){vec3_dot(vec3_cross(to[1], to[2]), span),
                                     vec3_dot(vec3_cross(to[2], to[0]), span),
                                     vec3_dot(vec3_cross(to[0], to[1]), span)},
                              1 / rate);
    *piercing = (Piercing){vec3_mul_add(start, span, depth / rate), depth / rate, weights,
                           vec3_unit(normal)};
    return weights.x >= 0 && weights.y >= 0 && weights.z >= 0 &&
           weights.x + weights.y + weights.z > 0.5;
}

static inline bool is_piercing(const Features *features, const Tangle *tangle) {
    return tangle->other >= 0 && leaf_of(features, tangle->feature)->kind == EDGES &&
           leaf_of(features, tangle->other)->kind == TRIANGLES;
}
