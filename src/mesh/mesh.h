// Triangle meshes.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

typedef struct {
    int32_t corner[3]; // anticlockwise, seen from the front
} Triangle;

typedef struct {
    int32_t end[2];
} Edge;

// Arrays live in an arena. A copy with other positions is the same surface in another pose.
typedef struct {
    int vertex_count;
    int triangle_count;
    Float3 *positions; // m
    Float2 *uvs;       // v = 0 is an image's top row
    Triangle *triangles;
    Float3 *normals;    // unit
    Float3 *tangents;   // unit, along +u; NULL where no shader needs them
    Float3 *bitangents; // unit, along +v; likewise
    float *cavity;      // how far the surface rises around each vertex, as a sine; may be NULL
    // By vertex: the first that shares its normal, as across a UV seam. NULL if none do.
    int32_t *normal_of;
} Mesh;

// Of the vertices that triangles use.
Bounds mesh_bounds(const Mesh *mesh);

// A triangle's normal times its area.
Vec3 mesh_area_vector(const Mesh *mesh, int triangle);

// Makes room for normals, and for tangents and bitangents if asked. False if memory ran out.
bool mesh_add_directions(Mesh *mesh, bool tangents, Arena *arena);

// Sets the normals from the positions, weighting triangles by area; and the tangents and
// bitangents too, if the mesh has room for them.
void mesh_update_normals(Mesh *mesh);

// Sets the creases from the positions and normals. They are positive in a valley of the front.
// The scratch has two floats a vertex.
void mesh_update_cavity(Mesh *mesh, float *scratch);
