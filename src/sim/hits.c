// Continuous collision detection for one pair, in double precision.
#include "sim/clash.h"

#include <string.h>

enum { MAX_ADVANCES = 64 };

static const double FLOOR = 0.1;       // of its gap, that a pair must keep
static const double FLOOR_KEPT = 0.98; // of what it has, if that is less
static const double ROUNDING = 3e-7;   // of a coordinate: a few of a float's last bits

Vec3 nearest_span(Kind kind, const Vec3 points[4], double weights[4]) {
    if (kind == EDGES) {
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
        Vec3 corners = triangle_nearest(points + 1, points[0]);
        memcpy(weights, (double[]){1, -corners.x, -corners.y, -corners.z}, 4 * sizeof *weights);
    }
    Vec3 span = {0};
    for (int k = 1; k < 4; k++)
        span = vec3_mul_add(span, vec3_sub(points[k], points[0]), weights[k]);
    return span;
}

// The share of the round for which the features stay this far apart along the axis.
static double time_apart(Kind kind, const Vec3 at[4], const Vec3 moves[4], Vec3 axis, double room) {
    double time = INFINITY;
    for (int own = 0; own <= (int)kind; own++) {
        for (int other = (int)kind + 1; other < 4; other++) {
            double closing = vec3_dot(vec3_sub(moves[other], moves[own]), axis);
            if (closing > 0)
                time = fmin(time, (vec3_dot(vec3_sub(at[own], at[other]), axis) - room) / closing);
        }
    }
    return fmax(time, 0);
}

// It advances as far as the plane between the nearest points keeps them half the floor apart, and
// looks again.
void guard_examine(const Clash *clash, Chunk *chunk, const Pair *pair) {
    if (tangles_excuse(clash, pair))
        return;
    Hit hit = {0};
    Vec3 start[4];
    Vec3 moves[4];
    for (int k = 0; k < 4; k++) {
        hit.points[k] = pair->points[k];
        start[k] = vec3_of(clash->features.start[pair->points[k]]);
        moves[k] = vec3_sub(vec3_of(clash->features.end[pair->points[k]]), start[k]);
    }
    double room = vec3_length(nearest_span(chunk->kind, start, hit.weights)) - pair->radius;
    double rounding = ROUNDING * (vec3_length(start[0]) + pair->radius + 0.1);
    if (room < rounding) {
        chunk->touched = true;
        return;
    }
    double floor = fmin(FLOOR * pair->gap, FLOOR_KEPT * room);
    double time = 0;
    for (int i = 0; i < MAX_ADVANCES; i++) {
        Vec3 at[4];
        for (int k = 0; k < 4; k++)
            at[k] = vec3_mul_add(start[k], moves[k], time);
        Vec3 span = nearest_span(chunk->kind, at, hit.weights);
        hit.normal = vec3_unit(span);
        if (vec3_length(span) < pair->radius + floor)
            break;
        if (time == 1)
            return;
        time = fmin(time + time_apart(chunk->kind, at, moves, hit.normal, pair->radius + floor / 2),
                    1);
    }
    hit.min = pair->radius + 2 * floor;
    hit.solid = pair->radius + rounding;
    ARRAY_PUSH(&chunk->hits, hit);
}
