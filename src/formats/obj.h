// Wavefront OBJ: its vertices, UVs and polygons, and the names of its objects, groups and
// materials. Everything else in a file is passed over.
#pragma once

#include "formats/model.h"

#include <stdio.h>

// The text must be followed by a NUL. Messages start with `name`.
bool obj_parse(Model *model, Bytes text, const char *name, Arena *arena, Report *report);

void obj_write_vertex(FILE *file, Float3 position);

// Writes the UVs and polygons. `numbers` gives each vertex's index in the file, from 0, and
// `earlier_uvs` is how many UVs the file has already.
void obj_write_polygons(FILE *file, const Polygons *polygons, const int32_t *numbers,
                        int earlier_uvs);
