// Rigid transforms: a rotation and a translation.
#pragma once

#include "base/vec.h"

// A transform takes p to origin + p.x*x + p.y*y + p.z*z. The axes are right-handed and orthonormal.
typedef struct {
    Vec3 origin;
    Vec3 x, y, z;
} Transform;

#define TRANSFORM_IDENTITY ((Transform){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

// Rotates by these degrees about x, then y, then z, and then translates.
Transform transform_from_euler(Vec3 degrees, Vec3 translate);

// Returns a transform whose y axis is this unit vector.
Transform transform_from_y_axis(Vec3 origin, Vec3 y);

static inline Vec3 transform_vector(const Transform *transform, Vec3 a) {
    return vec3_mul_add(vec3_mul_add(vec3_scale(transform->x, a.x), transform->y, a.y),
                        transform->z, a.z);
}

static inline Vec3 transform_point(const Transform *transform, Vec3 point) {
    return vec3_mul_add(
        vec3_mul_add(vec3_mul_add(transform->origin, transform->x, point.x), transform->y, point.y),
        transform->z, point.z);
}

static inline Vec3 transform_inverse_point(const Transform *transform, Vec3 point) {
    Vec3 offset = vec3_sub(point, transform->origin);
    return (Vec3){vec3_dot(offset, transform->x), vec3_dot(offset, transform->y),
                  vec3_dot(offset, transform->z)};
}

// Applies `inner`, and then `outer`.
Transform transform_compose(const Transform *outer, const Transform *inner);
