// run.json, which says what a folder's run is, and so which of the folder's files are ours.
#pragma once

#include "batch/folder.h"
#include "batch/run.h"

#define MANIFEST_NAME "run.json"
#define TABLE_NAME "frames.csv"
#define POSITIONS_NAME "positions.npy"
#define TRIANGLES_NAME "triangles.npy"

typedef enum { RUN_PENDING, RUN_RUNNING, RUN_COMPLETE, RUN_INTERRUPTED, RUN_FAILED } RunStatus;

typedef struct {
    RunStatus status;
    int frames;
    int64_t steps; // at the last frame
    bool pictures;
    bool export_npy;
} Manifest;

typedef struct {
    char text[32];
} FileName;

FileName picture_name(int frame);
const char *run_status_name(RunStatus status);

// Our records start alike. Reading gives NULL if the file is missing or is not ours.
void manifest_begin_record(JsonWriter *json);
Json *manifest_read_record(const Folder *folder, const char *name);

bool manifest_write(const Manifest *manifest, const World *world, const Folder *folder,
                    Report *report);

// Removes the files of the folder's earlier run. It first makes sure that the planned run would
// replace nobody else's file, unless `force` allows that.
bool manifest_clear_folder(const Manifest *planned, const Folder *folder, bool force,
                           Report *report);

// Removes all the files of the folder's run, if it has one.
bool manifest_remove_run(const Folder *folder, Report *report);
