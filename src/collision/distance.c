#include "collision/distance.h"

#include <string.h>

// The fraction of the way from a to b at which that segment is closest to a point.
static double fraction_along(Vec3 a, Vec3 b, Vec3 point) {
    Vec3 span = vec3_sub(b, a);
    return clamp(vec3_dot(vec3_sub(point, a), span) / vec3_dot(span, span), 0, 1);
}

Vec3 closest_point_on_triangle(const Vec3 corners[3], Vec3 point) {
    Vec3 side_1 = vec3_sub(corners[1], corners[0]);
    Vec3 side_2 = vec3_sub(corners[2], corners[0]);
    Vec3 offset = vec3_sub(point, corners[0]);
    Vec3 normal = vec3_cross(side_1, side_2);
    double scale = 1 / vec3_dot(normal, normal);
    double weights[3] = {0, vec3_dot(vec3_cross(offset, side_2), normal) * scale,
                         vec3_dot(vec3_cross(side_1, offset), normal) * scale};
    weights[0] = 1 - weights[1] - weights[2];
    double best[3] = {weights[0], weights[1], weights[2]};
    double min = INFINITY;
    for (int k = 0; k < 3; k++) {
        if (weights[k] >= 0 && isfinite(scale)) // the point is inside the opposite edge
            continue;
        int a = (k + 1) % 3;
        int b = (k + 2) % 3;
        double fraction = fraction_along(corners[a], corners[b], point);
        Vec3 apart = vec3_sub(vec3_mix(corners[a], corners[b], fraction), point);
        if (vec3_dot(apart, apart) < min) {
            min = vec3_dot(apart, apart);
            best[k] = 0;
            best[a] = 1 - fraction;
            best[b] = fraction;
        }
    }
    return (Vec3){best[0], best[1], best[2]};
}

// For two edges, parallel ones give NaN, which clamp turns into an end of the first edge.
Vec3 closest_points(PairType type, const Vec3 points[4], double weights[4]) {
    if (type == PAIR_EDGE_EDGE) {
        Vec3 own = vec3_sub(points[1], points[0]);
        Vec3 other = vec3_sub(points[3], points[2]);
        Vec3 offset = vec3_sub(points[2], points[0]);
        Vec3 normal = vec3_cross(own, other);
        double s =
            clamp(vec3_dot(vec3_cross(offset, other), normal) / vec3_dot(normal, normal), 0, 1);
        double t = clamp(
            vec3_dot(vec3_sub(vec3_scale(own, s), offset), other) / vec3_dot(other, other), 0, 1);
        s = clamp(vec3_dot(vec3_mul_add(offset, other, t), own) / vec3_dot(own, own), 0, 1);
        memcpy(weights, (double[]){1 - s, s, t - 1, -t}, 4 * sizeof *weights);
    } else {
        Vec3 corners = closest_point_on_triangle(points + 1, points[0]);
        memcpy(weights, (double[]){1, -corners.x, -corners.y, -corners.z}, 4 * sizeof *weights);
    }
    Vec3 span = {0};
    for (int k = 1; k < 4; k++)
        span = vec3_mul_add(span, vec3_sub(points[k], points[0]), weights[k]);
    return span;
}
