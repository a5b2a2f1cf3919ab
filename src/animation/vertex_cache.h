// A mesh's positions, sampled at even intervals.
#pragma once

#include "base/vec.h"

typedef struct {
    Float3 *poses; // one after another; NULL for a mesh that does not deform
    int point_count, sample_count;
    double sample_seconds;
} VertexCache;

// A pose between two others.
typedef struct {
    const Float3 *from, *to;
    double fraction;
} InterpolatedPose;

// It holds the last sample for ever.
InterpolatedPose vertex_cache_at(const VertexCache *cache, double time);

static inline Vec3 interpolated_point(const InterpolatedPose *blend, int point) {
    return vec3_mix(vec3_from(blend->from[point]), vec3_from(blend->to[point]), blend->fraction);
}
