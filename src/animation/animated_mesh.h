// A mesh that moves and deforms. This is the one place that says where a collider's points are at
// a given time, for the solver and for the renderer alike.
#pragma once

#include "animation/deformation.h"
#include "animation/track.h"
#include "mesh/mesh.h"

typedef struct {
    Mesh mesh;               // in its own frame, in the pose that the cloth starts on
    Transform frame;         // where the scene places that frame
    Track track;             // rigid motion from that place
    Deformation deformation; // within the frame
} AnimatedMesh;

// An animated mesh at one time.
typedef struct {
    Transform transform;       // from the mesh's own frame to the world
    InterpolatedPose vertices; // in the mesh's own frame
} MeshPose;

// The buffer is that of the mesh's deformation.
MeshPose animated_mesh_at(const AnimatedMesh *animated, PoseBuffer *buffer, double time);

// Only the pose's transform.
Transform animated_mesh_transform(const AnimatedMesh *animated, double time);

// The time in seconds after which the mesh stays still. It is infinite for a loop.
double animated_mesh_end(const AnimatedMesh *animated);

static inline bool animated_mesh_deforms(const AnimatedMesh *animated) {
    return animated->deformation.sample_seconds > 0;
}

static inline bool animated_mesh_moves(const AnimatedMesh *animated) {
    return animated->track.count > 0 || animated_mesh_deforms(animated);
}

// A vertex's position in the world.
static inline Vec3 mesh_pose_point(const MeshPose *pose, int vertex) {
    return transform_point(&pose->transform, interpolated_point(&pose->vertices, vertex));
}
