// The polygons of a file, mended so that they can be simulated and drawn.
#pragma once

#include "mesh/polygons.h"

// What was found in them.
typedef struct {
    int pieces;
    int unused;       // vertices that no face holds
    int welded;       // vertices at the place of an earlier one
    int flat;         // triangles with no area
    int repeated;     // triangles
    int flipped;      // triangles wound against their neighbours
    int non_manifold; // edges of more than two triangles
} Repairs;

// Its meshes share the polygons' positions, and so their numbering.
typedef struct {
    Polygons polygons;
    Mesh original;     // with every triangle, as the file has it
    int32_t *weld_map; // by vertex: the first at its place, or -1 if it is unused
    Mesh welded; // on those first vertices, wound alike, with no triangle collapsed or repeated
    Float2 *uvs; // by corner of `welded`
    int32_t *twin_edges; // by side of `welded`, as topology_twin_edges gives
    Repairs repairs;
} RepairedMesh;

// Each returns false if memory ran out.
// `joins_seams` is as for weld_vertices. `up` is the world's vertical in the file's axes, for an
// image that is projected; with zero, the file's own axes decide.
bool repair_mesh(RepairedMesh *repaired, const Polygons *polygons, bool joins_seams, Vec3 up,
                 Arena *arena);
