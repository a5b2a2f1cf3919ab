// A tree of boxes around a mesh's triangles, to find the surface near a point.
#pragma once

#include "animation/vertex_cache.h"
#include "mesh/mesh.h"

typedef struct {
    Float3 low, high;
    int32_t first; // a leaf's first triangle; or else the second child, as the first comes next
    int32_t count; // of a leaf's triangles; or 0
} BvhNode;

typedef struct {
    BvhNode *nodes;
    int node_count;
    Triangle *triangles; // in the leaves' order
    int triangle_count;
    InterpolatedPose pose; // its share may change at any time
} Bvh;

// Keeps a pointer to the mesh's positions. False if memory ran out.
bool bvh_build(Bvh *bvh, const Mesh *mesh, Arena *arena);

// Makes the boxes hold every blend of two other poses.
void bvh_refit(Bvh *bvh, InterpolatedPose pose);

typedef struct {
    int triangle; // of the tree's
    Vec3 weights; // of its corners
    Vec3 point;
    double distance;
} Nearest;

// False if the surface is not within reach. The result does not depend on the boxes.
bool bvh_nearest(const Bvh *bvh, Vec3 point, double reach, Nearest *nearest);

// Whether the surface is all around the point, but for small holes. Its winding does not matter.
bool bvh_encloses(const Bvh *bvh, Vec3 point);

// The weights of the corners at the triangle's nearest place to a point.
Vec3 triangle_nearest(const Vec3 corners[3], Vec3 point);

static inline Vec3 triangle_at(const Vec3 corners[3], Vec3 weights) {
    return vec3_mul_add(vec3_mul_add(vec3_scale(corners[0], weights.x), corners[1], weights.y),
                        corners[2], weights.z);
}

static inline void bvh_corners(const Bvh *bvh, int triangle, Vec3 corners[3]) {
    for (int k = 0; k < 3; k++)
        corners[k] = interpolated_point(&bvh->pose, bvh->triangles[triangle].corner[k]);
}
