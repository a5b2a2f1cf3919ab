// sweep.json, which says what a folder's sweep is, and so which of its subfolders are ours.
#pragma once

#include "sweep/sweep_options.h"

typedef struct {
    Json *record;           // owns the scene and the strings; NULL if the folder has no sweep.json
    Plan plan;              // with no source
    const char *options;    // as checkpoint_options gives them
    const Json *scene;      // after any --set, and with a length of 0 s
    const char *files_hash; // inputs_hash, as manifest_hash_text gives it
    bool began_in_1_0;
} SweepManifest;

// The plan is allocated in the arena. Free the manifest afterwards, whatever the result.
bool sweep_manifest_read(SweepManifest *manifest, const Folder *folder, Arena *arena,
                         Report *report);
void sweep_manifest_free(SweepManifest *manifest);

// Reads only the plan, and fails if the folder holds no sweep.
bool sweep_manifest_read_plan(Plan *plan, const char *path, Arena *arena, Report *report);

bool sweep_manifest_write(const SweepOptions *options, const Json *scene, uint64_t files_hash,
                          const Folder *folder, Report *report);
