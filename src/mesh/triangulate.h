// Cuts polygons into triangles.
#pragma once

#include "mesh/polygons.h"

// A polygon of n corners gives n - 2 triangles, which keep its winding. Their corners are indices
// into `polygons->corners`. Returns NULL if memory ran out.
Triangle *triangulate(const Polygons *polygons, Arena *arena, int *count);
