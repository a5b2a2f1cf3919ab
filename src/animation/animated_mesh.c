#include "animation/animated_mesh.h"

MeshPose animated_mesh_at(const AnimatedMesh *animated, double time) {
    const Float3 *rigid = animated->mesh.positions;
    Transform motion = track_at(&animated->track, time);
    return (MeshPose){motion, transform_compose(&motion, &animated->frame),
                      animated_mesh_deforms(animated) ? vertex_cache_at(&animated->cache, time)
                                                      : (InterpolatedPose){rigid, rigid, 0}};
}

double animated_mesh_end(const AnimatedMesh *animated) {
    const VertexCache *cache = &animated->cache;
    return fmax(track_end(&animated->track), (cache->sample_count - 1) * cache->sample_seconds);
}
