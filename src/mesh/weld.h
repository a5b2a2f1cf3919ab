// Finds the vertices of a file that are one point of the surface.
#pragma once

#include "mesh/polygons.h"

// Sets each vertex's entry of `weld_map` to the first vertex that it is welded to, or to -1 if no
// polygon uses it. Vertices at exactly the same position are welded. With `joins_seams`, so are
// border vertices that differ only by rounding. Vertices of different `weld_groups` never are.
// Returns false if memory ran out.
bool weld_vertices(const Polygons *polygons, bool joins_seams, int32_t *weld_map);
