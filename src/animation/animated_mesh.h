// A mesh that moves and deforms. This is the one place that says where a collider's points are at
// a given time, for the solver and for the renderer alike.
#pragma once

#include "animation/track.h"
#include "animation/vertex_cache.h"
#include "mesh/mesh.h"

typedef struct {
    Mesh mesh;         // in its own frame, at time 0
    Transform frame;   // where the scene places that frame
    Track track;       // rigid motion from that place
    VertexCache cache; // deformation within the frame; all zeros for a rigid mesh
} AnimatedMesh;

// An animated mesh at one time.
typedef struct {
    Transform motion;          // from where the mesh was placed
    Transform transform;       // from the mesh's own frame to the world
    InterpolatedPose vertices; // in the mesh's own frame
} MeshPose;

MeshPose animated_mesh_at(const AnimatedMesh *animated, double time);

// The time in seconds after which the mesh stays still.
double animated_mesh_end(const AnimatedMesh *animated);

static inline bool animated_mesh_deforms(const AnimatedMesh *animated) {
    return animated->cache.poses;
}

static inline bool animated_mesh_moves(const AnimatedMesh *animated) {
    return animated->track.count > 0 || animated_mesh_deforms(animated);
}

// A vertex's position in the world.
static inline Vec3 mesh_pose_point(const MeshPose *pose, int vertex) {
    return transform_point(&pose->transform, interpolated_point(&pose->vertices, vertex));
}
