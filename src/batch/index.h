// A sweep's own files: index.csv lists its runs, and sweep.json says which files are ours.
#pragma once

#include "batch/manifest.h"
#include "batch/sweep.h"

typedef struct {
    RunStatus status;
    int frames;
    int64_t steps;
} RunRecord;

// NULL if memory ran out.
const char *index_run_folder(const char *sweep_folder, int run, Arena *arena);

// Removes the files of the folder's earlier sweep, unless that is to be resumed, and writes
// sweep.json. Fails if that would replace somebody else's file.
bool index_replace_sweep(const Folder *folder, const SweepOptions *options, Report *report);

bool index_write(const Folder *folder, const SweepOptions *options, const RunRecord *records,
                 Report *report);
