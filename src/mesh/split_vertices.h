// Splits a repaired mesh's vertices at UV seams and sharp edges, for drawing.
#pragma once

#include "mesh/repair.h"

// The triangles of one material, and the vertices that only they use.
typedef struct {
    int material;
    int first_vertex, vertex_count, triangle_count;
    Triangle *triangles; // their vertices are counted from the first
} Submesh;

// A mesh to draw, which has a separate vertex for each UV, normal and material at one position.
typedef struct {
    Mesh mesh;
    int32_t *source;     // by vertex: its vertex in the repaired mesh
    int32_t *polygon_of; // by triangle
    Submesh *submeshes;
    int submesh_count;
} RenderMesh;

// Each polygon's material, from 0 to `count`. Without a list, all have material 0.
typedef struct {
    const int32_t *of_polygon;
    int count;
} PolygonMaterials;

// With `sharp`, sharp edges get a normal for each side. The result has no normals yet. Returns
// false if memory ran out.
bool split_vertices(const RepairedMesh *repaired, bool sharp, PolygonMaterials materials,
                    RenderMesh *render_mesh, Arena *arena);

// A submesh as a mesh that shares the whole one's arrays. Its normals follow from the whole's.
Mesh submesh_view(const Mesh *whole, const Submesh *submesh);
