// A scene as JSON: parsed, open to changes, and not yet checked.
#pragma once

#include "formats/json.h"

enum { MAX_SCENE_BYTES = 16 << 20 };

// A source starts as all zeros.
typedef struct {
    Json *root;
    char *folder; // where the scene's paths start from; empty, or ending in a slash
    // Set this to continue a run that version 1.0 began. The cloth must then move as it did so far:
    // with that version's `cache_fps`, joining of seams, direction of the warp, and UVs.
    bool began_in_1_0;
} SceneSource;

// On success, each of these replaces what the source held. With no folder, paths start from the
// current one.
bool source_open(SceneSource *source, const char *path, Report *report);
bool source_parse(SceneSource *source, const char *text, const char *folder, Report *report);

// Resolves a path that the scene names, relative to the current folder. Backslashes separate its
// folders, as on Windows, unless a file has them in its name. Returns NULL if memory ran out.
const char *source_path(const SceneSource *source, const char *path, Arena *arena);

bool source_copy(SceneSource *source, const SceneSource *original, Report *report);
void source_free(SceneSource *source);
