// sweep.json, which says what a folder's sweep is, and so which of its subfolders are ours.
#pragma once

#include "batch/manifest.h"
#include "batch/sweep.h"

// NULL if memory ran out.
const char *roster_run_folder(const char *sweep_folder, int run, Arena *arena);

// Opens the folder, removes its earlier sweep unless that is to be resumed or shared, and writes
// sweep.json. Fails if that would replace somebody else's file, or mix two sweeps.
bool roster_open(Folder *folder, const SweepOptions *options, Report *report);

// The plan of the folder's sweep, with no source.
bool roster_read_plan(Plan *plan, const char *path, Arena *arena, Report *report);

// Records that a run's scene could not be loaded. A run that was to be resumed stays as it is.
void roster_mark_failed(const RunOptions *options);
