// A cloth or a collider as a mesh of scene.glb, with a morph target for each frame if it deforms.
#pragma once

#include "world/world.h"

typedef struct {
    // A cloth's own vertices come first, in their order, and then the copies that its seams need.
    Mesh base;
    const int32_t
        *source; // by vertex: that of the cloth or the collider; NULL if they are the same
    Mesh posed;  // scratch; all zeros if the object keeps its shape
} GlbMesh;

// Returns one for each of the world's objects, or NULL if memory ran out.
GlbMesh *glb_meshes_make(const World *world, Arena *arena);

// The number of offsets in a morph target: those of the positions, and then those of the normals.
static inline size_t glb_target_length(const GlbMesh *mesh) {
    return 2 * (size_t)mesh->posed.vertex_count;
}

// Makes the target for a pose of the cloth's or the collider's own vertices.
void glb_mesh_make_target(GlbMesh *mesh, InterpolatedPose pose, Float3 *target);
