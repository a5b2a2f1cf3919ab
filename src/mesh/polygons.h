// Polygons with UVs, as a mesh file lists them.
#pragma once

#include "mesh/mesh.h"

enum { MAX_POLYGON_CORNERS = 1024 };

typedef struct {
    int32_t vertex;
    int32_t uv; // or -1
} PolygonCorner;

// Two vertices that are to be sewn together.
typedef struct {
    int32_t ends[2]; // -1 where the file names no vertex
    int seam;        // its number in a pattern, or its line in an OBJ
    bool is_gather;  // one side of that seam is far longer than the other
} Stitch;

// Everything is in the file's order, and numbered from 0.
typedef struct {
    int vertex_count, uv_count, count;
    Float3 *positions;
    Float2 *uvs;     // v = 0 is an image's bottom row
    int32_t *starts; // each polygon's first corner, and then the number of corners
    PolygonCorner *corners;
    int32_t *weld_groups; // by vertex: only those of one group may be welded; NULL if all may
    Stitch *stitches;     // a pattern's, or an OBJ's loose edges
    int stitch_count;
    bool is_sewn; // or else the stitches are ignored
} Polygons;

// Makes polygons that share a mesh's positions. Each vertex of the mesh must have a UV. Returns
// false if memory ran out.
bool polygons_from_mesh(Polygons *polygons, const Mesh *mesh, Arena *arena);
