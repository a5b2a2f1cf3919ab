// How a mesh's parts are joined. Each function returns NULL if memory ran out.
#pragma once

#include "mesh/mesh.h"

// Returns, for each item, the index of the first item that has the same bytes.
int32_t *topology_first_equal(const void *items, int count, size_t size, Arena *arena);

// Side 3*t + k is the half-edge opposite corner k of triangle t. Returns each side's twin, which is
// another triangle's side on the same edge, or -1. Where more than two meet, the later ones name
// the first, which names the second.
int32_t *topology_twin_edges(const Mesh *mesh, Arena *arena);

// A vertex of a side's triangle: 0 is the opposite one, 1 the side's start, and 2 its end.
static inline int32_t side_vertex(const Mesh *mesh, int side, int which) {
    return mesh->triangles[side / 3].corner[(side + which) % 3];
}
