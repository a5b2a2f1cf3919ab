// Rigid placements, and their change over time.
#pragma once

#include "base/vec.h"

// Takes p to origin + p.x*x + p.y*y + p.z*z. The axes are right-handed and orthonormal.
typedef struct {
    Vec3 origin;
    Vec3 x, y, z;
} Rigid;

#define RIGID_IDENTITY ((Rigid){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

// Turns by these degrees about x, then y, then z, and then moves.
Rigid rigid_make(Vec3 degrees, Vec3 translate);

// Has this unit vector as its y axis.
Rigid rigid_upright(Vec3 origin, Vec3 y);

static inline Vec3 rigid_turn(const Rigid *rigid, Vec3 a) {
    return vec3_along(vec3_along(vec3_scale(rigid->x, a.x), rigid->y, a.y), rigid->z, a.z);
}

static inline Vec3 rigid_apply(const Rigid *rigid, Vec3 point) {
    return vec3_along(vec3_along(vec3_along(rigid->origin, rigid->x, point.x), rigid->y, point.y),
                      rigid->z, point.z);
}

static inline Vec3 rigid_undo(const Rigid *rigid, Vec3 point) {
    Vec3 offset = vec3_sub(point, rigid->origin);
    return (Vec3){vec3_dot(offset, rigid->x), vec3_dot(offset, rigid->y),
                  vec3_dot(offset, rigid->z)};
}

// Applies `inner`, and then `outer`.
Rigid rigid_combine(const Rigid *outer, const Rigid *inner);

typedef struct {
    double time; // s
    Vec3 translate;
    Vec3 rotate; // degrees, about the pivot
} Keyframe;

// How something moves from where it was placed. All zeros is no motion.
typedef struct {
    const Keyframe *keys; // in order of time
    int count;
    Vec3 pivot;
} Track;

// The time of its last keyframe, or 0.
static inline double track_end(const Track *track) {
    return track->count > 0 ? track->keys[track->count - 1].time : 0;
}

// Linear between keyframes, and from the placed pose at time 0 to the first; still after the last.
Rigid track_at(const Track *track, double time);
