// Wavefront OBJ: its vertices, UVs and polygons. Everything else in a file is passed over.
#pragma once

#include "base/file.h"
#include "mesh/mesh.h"

#include <stdio.h>

enum {
    MAX_OBJ_BYTES = 1 << 30,
    MAX_OBJ_VERTICES = 1 << 22,
    MAX_OBJ_TRIANGLES = 1 << 23,
    MAX_POLYGON_CORNERS = 1024
};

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

// The text must be followed by a NUL. Messages start with `name`.
bool obj_parse(Polygons *polygons, Bytes text, const char *name, Arena *arena, Report *report);

// A mesh whose vertices have a UV each, as polygons that share its positions.
// False if memory ran out.
bool obj_from_mesh(Polygons *polygons, const Mesh *mesh, Arena *arena);

void obj_write_vertex(FILE *file, Float3 position);

// Writes the UVs and polygons. `numbers` gives each vertex's number in the file, from 0, and the
// file already has `earlier_uvs`.
void obj_write_polygons(FILE *file, const Polygons *polygons, const int32_t *numbers,
                        int earlier_uvs);
