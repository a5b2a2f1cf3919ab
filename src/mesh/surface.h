// The polygons of a file, mended so that they can be simulated and drawn.
#pragma once

#include "mesh/obj.h"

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
    Mesh filed;       // with every triangle, as the file has it
    int32_t *same_as; // by vertex: the first at its place, or -1 if it is unused
    Mesh joined;    // on those first vertices, wound alike, with no triangle collapsed or repeated
    Float2 *uvs;    // by corner of `joined`
    int32_t *links; // by side of `joined`, as topology_link_sides gives
    Repairs repairs;
} Surface;

// Each returns false if memory ran out.
// `joins_seams` is as for weld_vertices.
bool surface_build(Surface *surface, const Polygons *polygons, bool joins_seams, Arena *arena);

// A mesh to draw, which has a vertex for each UV and each normal at a place.
typedef struct {
    Mesh mesh;
    int32_t *source; // by its vertex: the surface's
} Skin;

// With `sharp`, edges that are bent far are not smoothed over. The skin has no normals yet.
bool surface_make_skin(const Surface *surface, bool sharp, Skin *skin, Arena *arena);
