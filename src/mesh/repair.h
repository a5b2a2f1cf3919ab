// The polygons of a file, mended so that they can be simulated and drawn.
#pragma once

#include "mesh/polygons.h"

// Counts of what the repair found.
typedef struct {
    int pieces;
    int unused;       // vertices that no face holds
    int welded;       // vertices at the place of an earlier one
    int flat;         // triangles with no area
    int repeated;     // triangles
    int flipped;      // triangles wound against their neighbours
    int non_manifold; // edges of more than two triangles
} Repairs;

// Both meshes share the polygons' positions, and so their vertex numbers.
typedef struct {
    Polygons polygons;
    Mesh original;     // with every triangle, as the file has it
    int32_t *weld_map; // by vertex: the first vertex at its position, or -1 if it is unused
    // This mesh uses only those first vertices, is wound consistently, and has no collapsed or
    // repeated triangle.
    Mesh welded;
    Float2 *uvs;         // by corner of `welded`
    int32_t *twin_edges; // by side of `welded`, as topology_twin_edges gives
    int32_t *polygon_of; // by triangle of `welded`
    Repairs repairs;
    Vec3 up; // as it was given

    // Only sewn polygons have these: `weld_map` and the triangles of `welded`, without the
    // stitches.
    int32_t *unsewn_map;
    Triangle *unsewn;
} RepairedMesh;

// `joins_seams` is as for weld_vertices. `up` is the world's vertical in the file's axes, which
// orients projected UVs; if it is zero, the file's own axes decide. Returns false if memory ran
// out.
bool repair_mesh(RepairedMesh *repaired, const Polygons *polygons, bool joins_seams, Vec3 up,
                 Arena *arena);

// Leaves one vertex for each that is welded, at their mean. The polygons' corners and positions
// change too. Returns false if memory ran out.
bool repair_merge_vertices(RepairedMesh *repaired);
