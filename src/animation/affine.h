// Transforms that may also scale and mirror, and their form as translation, rotation and scale.
#pragma once

#include "base/transform.h"

// Its axes may have any length and any angles. transform_point and transform_compose apply to it.
typedef Transform Affine;

// The places of the parts in a TRS, which scales, then rotates, and then translates. The rotation
// is a quaternion: x, y, z and w.
enum { TRS_TRANSLATION = 0, TRS_ROTATION = 3, TRS_SCALE = 7, TRS_VALUES = 10 };

Affine affine_from_trs(const double trs[TRS_VALUES]);

// Any shear is lost. A mirror becomes a negative scale along x.
void affine_to_trs(const Affine *affine, double trs[TRS_VALUES]);

// From a 4 × 4 matrix, column by column.
Affine affine_from_matrix(const double matrix[16]);

static inline double affine_determinant(const Affine *affine) {
    return vec3_dot(affine->x, vec3_cross(affine->y, affine->z));
}

// The determinant must not be 0.
Affine affine_inverse(const Affine *affine);

// Spherical linear interpolation of unit quaternions, the short way round. `result` may be an
// input.
void quaternion_slerp(const double from[4], const double to[4], double fraction, double result[4]);
