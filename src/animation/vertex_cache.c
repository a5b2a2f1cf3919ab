#include "animation/vertex_cache.h"

#include <stddef.h>

InterpolatedPose vertex_cache_at(const VertexCache *cache, double time) {
    double place = clamp(time / cache->sample_seconds, 0, cache->sample_count - 1);
    const Float3 *from = cache->poses + (ptrdiff_t)place * cache->point_count;
    return (InterpolatedPose){from,
                              place < cache->sample_count - 1 ? from + cache->point_count : from,
                              place - floor(place)};
}
