// Wavefront OBJ: its vertices, UVs, polygons and loose edges, and the names of its objects, groups
// and materials. Everything else in a file is passed over.
#pragma once

#include "formats/model.h"

#include <stdio.h>

// The text must be followed by a NUL. Messages start with `name`.
bool obj_parse(Model *model, Bytes text, const char *name, Arena *arena, Report *report);

void obj_write_vertex(FILE *file, Float3 position);

void obj_write_uvs(FILE *file, const Polygons *polygons);

// Adds a name to a `g` line, as one word.
void obj_write_name(FILE *file, const char *name);

// `numbers` gives each vertex's index in the file, from 0, and `earlier_uvs` is how many UVs came
// before those of these polygons.
void obj_write_faces(FILE *file, const Polygons *polygons, ModelPart faces, const int32_t *numbers,
                     int earlier_uvs);
