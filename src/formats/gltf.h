// Reads glTF 2.0, as .gltf or .glb.
#pragma once

#include "formats/model.h"

// Whether a path has either ending, in any letter case.
bool gltf_is_named(const char *path);

// `file` is what the path holds, and must be followed by a NUL. Messages start with `name`.
bool gltf_parse(Model *model, Bytes file, const char *path, const char *name, Arena *arena,
                Report *report);

// Calls `visit` with the path of each buffer and image that the file at a path names. The paths
// live in the arena. A bad file names none.
void gltf_visit_files(const char *path, void (*visit)(void *context, const char *path),
                      void *context, Arena *arena);
