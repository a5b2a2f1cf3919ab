// Fills a flat outline with even triangles, and leaves the outline's own points as they are.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    Vec3 *points; // the outline's come first
    Triangle *triangles;
    int point_count, triangle_count;
    // Two sides of the outline that cross or touch, each given by the point that it starts at; or
    // -1. With those, there is no mesh.
    int crossing[2];
} OutlineMesh;

// The outline is a loop of three or more points with z = 0, which may run either way. Triangles run
// anticlockwise, and no inner edge joins two of the outline's points. Check the arena afterwards.
OutlineMesh outline_mesh_make(const Vec3 *outline, int count, double edge_length, Arena *arena);
