// Queries of points against a triangle mesh, through the mesh's BVH.
#pragma once

#include "animation/deformation.h"
#include "collision/bvh.h"

// A mesh in one pose. The tree's boxes must hold its triangles.
typedef struct {
    const Bvh *bvh;
    InterpolatedPose vertices;
} PosedMesh;

typedef struct {
    int triangle;     // in the mesh's own order
    Triangle corners; // of that triangle
    Vec3 barycentric;
    Vec3 point;
    double distance; // m
} MeshPoint;

// Finds the closest point of the mesh. If none is within `reach`, it returns false, and sets the
// distance to `reach`. Of two triangles that tie, the first wins.
bool mesh_closest_point(const PosedMesh *mesh, Vec3 point, double reach, MeshPoint *closest);

typedef struct {
    Vec3 point;
    double reach; // m
} ClosestQuery;

// The same for many points, which is fastest if each is near the next.
// Where nothing is within reach, the triangle is -1.
typedef void ClosestPointsOnMesh(const PosedMesh *mesh, const ClosestQuery *queries, int count,
                                 MeshPoint *closest);
ISA_DECLARE(ClosestPointsOnMesh, mesh_closest_points);

// Whether the mesh is all around a point, but for small holes. Rays vote by the parity of their
// crossings, so the winding does not matter.
bool mesh_encloses(const PosedMesh *mesh, Vec3 point);

// The fraction of the way from one point to another at which the mesh is first met, or 1. If there
// are two `skipped` places, triangles with a corner at either do not count.
double mesh_first_hit(const PosedMesh *mesh, Vec3 from, Vec3 to, const Vec3 *skipped);

static inline Triangle leaf_triangle(const BvhLeaf *leaf, int column) {
    return (Triangle){
        {leaf->corners[0][column], leaf->corners[1][column], leaf->corners[2][column]}};
}

static inline void pose_corners(const InterpolatedPose *vertices, Triangle triangle,
                                Vec3 corners[3]) {
    for (int k = 0; k < 3; k++)
        corners[k] = interpolated_point(vertices, triangle.corner[k]);
}
