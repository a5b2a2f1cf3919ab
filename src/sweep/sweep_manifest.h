// sweep.json, which says what a folder's sweep is, and so which of its subfolders are ours.
#pragma once

#include "store/manifest.h"
#include "sweep/sweep.h"

// NULL if memory ran out.
const char *roster_run_folder(const char *sweep_folder, int run, Arena *arena);

// Opens the folder, and writes sweep.json. An earlier sweep there is joined, continued or replaced;
// the first two change `options`, and `source`, which is its plan's, to match it. Fails, with
// nothing changed, if that would mix two sweeps or lose work unasked.
bool roster_open(Folder *folder, SweepOptions *options, SceneSource *source, Origin *origin,
                 bool *replaced, Report *report);

// The plan of the folder's sweep, with no source.
bool roster_read_plan(Plan *plan, const char *path, Arena *arena, Report *report);

// Records that a run's scene could not be loaded. An earlier run in its folder stays as it is.
void roster_mark_failed(const RunOptions *options);
