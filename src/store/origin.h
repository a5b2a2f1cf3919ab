// Which scene file a run came from. Only a run of the same file replaces an earlier one unasked.
#pragma once

#include "formats/json.h"
#include "store/folder.h"

// The scene file that this process was given.
typedef struct {
    const char *name;
    const char *path; // absolute, with no links; NULL if the scene came through a pipe
    uint64_t hash;    // of a piped scene's JSON
} SceneFile;

// `root` is the file's content, before any --set. The arena fails if memory runs out.
SceneFile scene_file_identify(const char *path, const Json *root, Arena *arena);

// A scene file as a ledger records it. The paths are hashed, so a shared folder does not show them.
typedef struct {
    uint64_t absolute_path;
    uint64_t relative_path; // from the output folder, so that the two can move together
    char name[NAME_MAX + 1];
} Origin;

static inline bool origin_is_same(const Origin *a, const Origin *b) {
    return a->absolute_path == b->absolute_path || a->relative_path == b->relative_path;
}

// The scene file as seen from an output folder. A sweep's run has another origin than a lone run.
Origin origin_of(const SceneFile *file, const Folder *folder, bool in_sweep);
