// Many runs of one scene, several at a time, each in a numbered folder.
#pragma once

#include "run/run.h"
#include "sweep/plan.h"

// Run k belongs to shard k % count. A sweep that has its folder to itself has a count of 0.
typedef struct {
    int index, count;
} Shard;

// Shows a report's messages about one run. Called by one thread at a time.
typedef void SweepListener(void *context, const char *run, Report *report);

typedef struct {
    Plan plan;
    Shard shard;
    // For every run. Its folder is the sweep's, its video is a name in each run's folder, and its
    // watcher hears the steps of all runs together.
    RunOptions run;
    SweepListener *listener; // gets the watcher's context
    const char *sheet;       // a contact sheet's path, or NULL
    double *times;           // s, rising: the sheet's columns. With none, it shows each run's end
    int time_count;
} SweepOptions;

// How many runs are its own, and the number of one of those.
static inline int sweep_own_count(const SweepOptions *options) {
    int runs = plan_run_count(&options->plan) - options->shard.index;
    return options->shard.count > 0 ? ceil_div(runs, options->shard.count) : runs;
}
static inline int sweep_own_run(const SweepOptions *options, int index) {
    return options->shard.index + index * max_int(options->shard.count, 1);
}

// Starts as all zeros.
typedef struct {
    int64_t steps;        // of a run, on average
    int points;           // of the largest run
    ShortString slowness; // why some run will be slow; or empty
    Report told;          // messages about the scene that the listener has had
} SweepValidation;

// Loads every run of a small sweep that is not random, and some of any other.
bool sweep_validate(const SweepOptions *options, SweepValidation *validation, Report *report);

// Passes on those of a run's messages that the listener has not had yet.
void sweep_tell_once(const SweepOptions *options, int run, const Report *own,
                     SweepValidation *validation);

typedef struct {
    int runs; // its own
    int complete, failed;
    int skipped;     // complete already, and counted as that too
    int not_at_rest; // complete, but they never came to rest as asked
    int busy;        // left to another process that was writing them
    bool replaced;   // it removed an earlier sweep
    bool interrupted;
} SweepResult;

// After the preview. A run that fails is only counted; the report gets the sweep's own failures.
SweepResult sweep_run(const SweepOptions *given, SweepValidation *validation, Report *report);
