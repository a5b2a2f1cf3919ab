// Many runs of one scene, several at a time, each in a numbered folder.
#pragma once

#include "batch/plan.h"
#include "batch/run.h"

// Shows a report's messages about one run. Called by one thread at a time.
typedef void SweepListener(void *context, const char *run, Report *report);

typedef struct {
    Plan plan;
    // For every run. Its folder is the sweep's, its video is a name in each run's folder, and its
    // watcher hears the steps of all runs together.
    RunOptions run;
    SweepListener *listener; // gets the watcher's context
    const char *sheet;       // a contact sheet's path, or NULL
    const double *times;     // s, rising: the sheet's columns. With none, it shows each run's end
    int time_count;
} SweepOptions;

typedef struct {
    int runs, complete, failed;
    bool interrupted;
} SweepResult;

// Checks every run, and sets the steps that they take in all. Each different message reaches the
// listener once.
bool sweep_validate(const SweepOptions *options, int64_t *total_steps, Report *report);

// For a valid sweep. A run that fails is only counted; the report gets the sweep's own failures.
SweepResult sweep_run(const SweepOptions *options, Report *report);
