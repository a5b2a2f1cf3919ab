// PC2 point caches: a mesh's positions at even intervals.
#pragma once

#include "base/file.h"
#include "base/vec.h"

// The poses follow it. All is little-endian.
typedef struct {
    char magic[12];
    int32_t version;
    int32_t points;
    float start_frame;
    float frames_per_sample;
    int32_t samples;
} Pc2Header;

typedef struct {
    Float3 *poses; // one after another; NULL for a mesh that does not deform
    int point_count, sample_count;
    double sample_seconds;
} PointCache;

Pc2Header pc2_header(int points, int samples);

// The poses stay in the file's bytes. The first is at time 0. Messages start with `name`.
bool pc2_parse(PointCache *cache, Bytes file, double fps, const char *name, Report *report);

// A pose between two others.
typedef struct {
    const Float3 *from, *to;
    double share;
} Blend;

// It holds the last sample for ever.
Blend pc2_blend(const PointCache *cache, double time);

static inline Vec3 blend_at(const Blend *blend, int point) {
    return vec3_mix(vec3_from(blend->from[point]), vec3_from(blend->to[point]), blend->share);
}
