// Finds the vertices of a file that are one point of the surface.
#pragma once

#include "mesh/polygons.h"

// Sets each vertex's entry of `weld_map` to the first vertex that it is joined to, or to -1 if no
// polygon uses it. Vertices at exactly one place are joined. With `joins_seams`, so are vertices on
// borders that differ only by rounding. False if memory ran out.
bool weld_vertices(const Polygons *polygons, bool joins_seams, int32_t *weld_map);
