// Turns a pattern's panels into triangles, and its seams into stitches between their vertices.
#pragma once

#include "mesh/polygons.h"
#include "pattern/pattern.h"

// The panels stand apart, where the pattern places them, and their UVs are the layout. `firsts`
// gets each panel's first polygon, and then the count of all. Messages start with `name`.
bool pattern_mesh_make(Polygons *polygons, int *firsts, const Pattern *pattern, double edge_length,
                       const char *name, Arena *arena, Report *report);
