// Polygons with UVs, as a mesh file lists them.
#pragma once

#include "mesh/mesh.h"

enum { MAX_POLYGON_CORNERS = 1024 };

typedef struct {
    int32_t vertex;
    int32_t uv; // or -1
} PolygonCorner;

// In the file's order, and numbered from 0.
typedef struct {
    int vertex_count, uv_count, count;
    int loose_edges;
    Float3 *positions;
    Float2 *uvs;     // v = 0 is an image's bottom row
    int32_t *starts; // of each polygon's corners, and then their end
    PolygonCorner *corners;
} Polygons;

// A mesh whose vertices have a UV each, as polygons that share its positions.
// False if memory ran out.
bool polygons_from_mesh(Polygons *polygons, const Mesh *mesh, Arena *arena);
