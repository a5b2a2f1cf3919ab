// Generated meshes. Each function returns false if memory ran out.
#pragma once

#include "mesh/mesh.h"

// The triangles and UVs of a grid whose vertex (i, j) is number j*columns + i.
// The positions are left at zero, and there are no normals.
bool shape_grid(Mesh *mesh, Arena *arena, int columns, int rows);

// Cuts every other cell of such a grid the other way, so that it folds alike along both diagonals.
void shape_alternate_diagonals(Mesh *grid, int columns);

// The box and the capsule are centred on the origin. The capsule lies along y, and `half_length`
// leaves out its round ends.
bool shape_box(Mesh *mesh, Arena *arena, Vec3 half_extents);
bool shape_capsule(Mesh *mesh, Arena *arena, int latitudes, int longitudes, double radius,
                   double half_length);

// A sphere of radius 1 about the origin, with v = 0 at its top.
bool shape_sphere(Mesh *mesh, Arena *arena, int latitudes, int longitudes);

// The square from -1 to 1 in x and z, facing +y, with (u, v) = uv_centre + (x, z)*uv_scale.
bool shape_square(Mesh *mesh, Arena *arena, Float2 uv_centre, float uv_scale);
