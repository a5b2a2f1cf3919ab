#include "collision/ccd.h"

enum { MAX_ADVANCES = 64 }; // a grazing pair that needs more is reported as an impact

static const double OFFSET_KEPT = 0.1;
static const double START_GAP_KEPT = 0.98;
static const double ROUNDING = 3e-7; // of a coordinate: a few of a float's last bits

// The fraction of the motion for which the primitives stay `separation` apart along the axis.
static double time_separated(PairType type, const Vec3 at[4], const Vec3 moves[4], Vec3 axis,
                             double separation) {
    double time = INFINITY;
    for (int own = 0; own < pair_first_count(type); own++) {
        for (int other = pair_first_count(type); other < 4; other++) {
            double closing = vec3_dot(vec3_sub(moves[other], moves[own]), axis);
            if (closing > 0)
                time = fmin(time,
                            (vec3_dot(vec3_sub(at[own], at[other]), axis) - separation) / closing);
        }
    }
    return fmax(time, 0);
}

CcdResult ccd_conservative_advancement(PairType type, const Vec3 start[4], const Vec3 end[4],
                                       double radius, double offset, CcdImpact *impact) {
    double start_gap = vec3_length(closest_points(type, start, impact->weights)) - radius;
    double rounding = ROUNDING * (vec3_length(start[0]) + radius + 0.1);
    if (start_gap < rounding)
        return CCD_TOUCHING;
    double min_gap = fmin(OFFSET_KEPT * offset, START_GAP_KEPT * start_gap);
    Vec3 moves[4];
    for (int k = 0; k < 4; k++)
        moves[k] = vec3_sub(end[k], start[k]);
    // Each pass advances for as long as the closest points' axis keeps half the least gap.
    double time = 0;
    for (int i = 0; i < MAX_ADVANCES; i++) {
        Vec3 at[4];
        for (int k = 0; k < 4; k++)
            at[k] = vec3_mul_add(start[k], moves[k], time);
        Vec3 span = closest_points(type, at, impact->weights);
        impact->time = time;
        impact->normal = vec3_unit(span);
        if (vec3_length(span) < radius + min_gap)
            break;
        if (time == 1)
            return CCD_CLEAR;
        time =
            fmin(time + time_separated(type, at, moves, impact->normal, radius + min_gap / 2), 1);
    }
    impact->target = radius + 2 * min_gap;
    impact->limit = radius + rounding;
    return CCD_IMPACT;
}
