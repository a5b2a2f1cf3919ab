// run.json, which says what a folder's run is, and so which of the folder's files are ours.
#pragma once

#include "batch/run.h"
#include "batch/table.h"

typedef enum {
    RUN_MISSING,
    RUN_RUNNING,
    RUN_COMPLETE,
    RUN_INTERRUPTED,
    RUN_FAILED,
    RUN_STATUSES
} RunStatus;

typedef struct {
    RunStatus status;
    int frames;
    int64_t steps; // at the last frame
    Outputs outputs;
} Manifest;

const char *run_status_name(RunStatus status);

// Our records start alike. Reading gives NULL if the file is missing or is not ours, and fails only
// if memory ran out.
void manifest_begin_record(JsonWriter *json);
bool manifest_read_record(const Folder *folder, const char *name, Json **record, Report *report);

// Adds `assets` and `scene` to a record: all that its frames depend on.
void manifest_record_world(JsonWriter *json, const World *world);

// How the worlds of two records differ, if they do. Returns false if memory ran out.
bool manifest_world_difference(const Json *before, const Json *after, Phrase *difference);

// What the folder's run.json says; all zeros if it has none. Fails only if memory ran out.
bool manifest_read(Manifest *manifest, const Folder *folder, Report *report);

// A run whose scene could not be loaded has no world.
bool manifest_write(const Manifest *manifest, const World *world, const Folder *folder,
                    Report *report);

// Removes the files of the folder's earlier run. It first makes sure that the planned run would
// replace nobody else's file, unless `force` allows that.
bool manifest_clear_folder(const Manifest *planned, const Folder *folder, bool force,
                           Report *report);

// Removes all the files of the folder's run, if it has one.
bool manifest_remove_run(const Folder *folder, Report *report);

// Fails if the planned run would replace a file that the earlier one, which may be NULL, lacks.
bool manifest_check_others_files(const Manifest *planned, const Manifest *earlier,
                                 const Folder *folder, Report *report);

// Removes the earlier run's files that `kept` lacks, and the drafts that cannot be continued.
bool manifest_remove_files(const Manifest *earlier, const Manifest *kept, const Folder *folder,
                           Report *report);
