// PC2 point caches: a mesh's positions at even intervals.
#pragma once

#include "animation/vertex_cache.h"
#include "base/file.h"

// The file is this header and then the poses, all little-endian.
typedef struct {
    char magic[12];
    int32_t version;
    int32_t points;
    float start_frame;
    float frames_per_sample;
    int32_t samples;
} Pc2Header;

Pc2Header pc2_header(int points, int samples);

// The cache points into the file's bytes. Its first pose is at time 0. Messages start with `name`.
bool pc2_parse(VertexCache *cache, Bytes file, double fps, const char *name, Report *report);
