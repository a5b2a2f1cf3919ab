// A mesh's positions, sampled at even intervals.
#pragma once

#include "base/vec.h"

typedef struct {
    Float3 *poses; // one after another; NULL if there is no cache
    int point_count, sample_count;
    double sample_seconds;
} VertexCache;
