// The materials of an OBJ file, from the MTL files that it names.
#pragma once

#include "formats/model.h"

// Gives materials to a model that was read from this text, at this path. A file that cannot be read
// is a warning that starts with `name`. Returns false if memory ran out.
bool mtl_read(Model *model, Bytes obj_text, const char *path, const char *name, Arena *arena,
              Report *report);

// Calls `visit` with the path of each MTL file and image that an OBJ file names. The paths are in
// the arena, which also records a lack of memory.
void mtl_visit_files(const char *path, void (*visit)(void *context, const char *path),
                     void *context, Arena *arena);
