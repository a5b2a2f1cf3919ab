#include "animation/affine.h"

#include "base/maths.h"

static double quaternion_dot(const double a[4], const double b[4]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// The quaternion may have any length, and zero turns nothing.
static Vec3 rotated(const double quaternion[4], Vec3 a) {
    Vec3 axis = {quaternion[0], quaternion[1], quaternion[2]};
    Vec3 across = vec3_cross(axis, vec3_mul_add(vec3_cross(axis, a), a, quaternion[3]));
    return vec3_mul_add(a, across, 2 / fmax(quaternion_dot(quaternion, quaternion), 1e-60));
}

Affine affine_from_trs(const double trs[TRS_VALUES]) {
    const double *rotation = trs + TRS_ROTATION;
    const double *scale = trs + TRS_SCALE;
    return (Affine){{trs[0], trs[1], trs[2]},
                    rotated(rotation, (Vec3){scale[0], 0, 0}),
                    rotated(rotation, (Vec3){0, scale[1], 0}),
                    rotated(rotation, (Vec3){0, 0, scale[2]})};
}

// Each row is the quaternion times four times one of its own parts. The row of the largest part is
// the most precise.
static void quaternion_from_axes(Vec3 x, Vec3 y, Vec3 z, double quaternion[4]) {
    const double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                               {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                               {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                               {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    for (int i = 0; i < 4; i++)
        quaternion[i] = rows[best][i] / sqrt(quaternion_dot(rows[best], rows[best]));
}

void affine_to_trs(const Affine *affine, double trs[TRS_VALUES]) {
    double mirror = affine_determinant(affine) < 0 ? -1 : 1;
    const Vec3 given[3] = {vec3_scale(affine->x, mirror), affine->y, affine->z};
    Vec3 axes[3];
    for (int i = 0; i < 3; i++) {
        trs[TRS_SCALE + i] = vec3_length(given[i]) * (i == 0 ? mirror : 1);
        axes[i] =
            vec3_unit(trs[TRS_SCALE + i] != 0 ? given[i]
                                              : vec3_cross(given[(i + 1) % 3], given[(i + 2) % 3]));
    }
    trs[0] = affine->origin.x;
    trs[1] = affine->origin.y;
    trs[2] = affine->origin.z;
    quaternion_from_axes(axes[0], axes[1], axes[2], trs + TRS_ROTATION);
}

Affine affine_from_matrix(const double matrix[16]) {
    return (Affine){{matrix[12], matrix[13], matrix[14]},
                    {matrix[0], matrix[1], matrix[2]},
                    {matrix[4], matrix[5], matrix[6]},
                    {matrix[8], matrix[9], matrix[10]}};
}

Affine affine_inverse(const Affine *affine) {
    double scale = 1 / affine_determinant(affine);
    Vec3 a = vec3_scale(vec3_cross(affine->y, affine->z), scale);
    Vec3 b = vec3_scale(vec3_cross(affine->z, affine->x), scale);
    Vec3 c = vec3_scale(vec3_cross(affine->x, affine->y), scale);
    Affine inverse = {.x = {a.x, b.x, c.x}, .y = {a.y, b.y, c.y}, .z = {a.z, b.z, c.z}};
    inverse.origin = vec3_scale(transform_vector(&inverse, affine->origin), -1);
    return inverse;
}

void quaternion_slerp(const double from[4], const double to[4], double fraction, double result[4]) {
    double cosine = quaternion_dot(from, to);
    double weights[2] = {1 - fraction, fraction};
    if (fabs(cosine) < 1 - 1e-9) {
        double sine = sqrt(1 - cosine * cosine);
        double degrees = maths_atan2(sine, fabs(cosine));
        for (int i = 0; i < 2; i++)
            weights[i] = maths_sin(weights[i] * degrees) / sine;
    }
    for (int i = 0; i < 4; i++)
        result[i] = weights[0] * from[i] + (cosine < 0 ? -weights[1] : weights[1]) * to[i];
}
