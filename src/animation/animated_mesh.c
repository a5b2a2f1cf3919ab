#include "animation/animated_mesh.h"

Transform animated_mesh_transform(const AnimatedMesh *animated, double time) {
    Transform motion = track_at(&animated->track, time);
    return transform_compose(&motion, &animated->frame);
}

MeshPose animated_mesh_at(const AnimatedMesh *animated, PoseBuffer *buffer, double time) {
    return (MeshPose){animated_mesh_transform(animated, time),
                      animated_mesh_deforms(animated)
                          ? deformation_at(&animated->deformation, buffer, time)
                          : still_pose(animated->mesh.positions)};
}

double animated_mesh_end(const AnimatedMesh *animated) {
    const Deformation *deformation = &animated->deformation;
    return fmax(track_end(&animated->track),
                deformation->last_sample * deformation->sample_seconds);
}
