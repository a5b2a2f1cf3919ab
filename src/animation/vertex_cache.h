// A mesh's positions, sampled at even intervals.
#pragma once

#include "base/vec.h"

typedef struct {
    Float3 *poses; // one after another; NULL for a mesh that does not deform
    int point_count, sample_count;
    double sample_seconds;
} VertexCache;

// A pose that is `fraction` of the way from one set of positions to another.
typedef struct {
    const Float3 *from, *to;
    double fraction;
} InterpolatedPose;

// Interpolates linearly between samples. After the last sample, the mesh keeps that pose.
InterpolatedPose vertex_cache_at(const VertexCache *cache, double time);

static inline Vec3 interpolated_point(const InterpolatedPose *pose, int point) {
    return vec3_mix(vec3_from(pose->from[point]), vec3_from(pose->to[point]), pose->fraction);
}
