// What a sweep is asked to do.
#pragma once

#include "run/run_options.h"
#include "sweep/plan.h"

// Run k belongs to shard k % count. A sweep that has its folder to itself has a count of 0.
typedef struct {
    int index, count;
} Shard;

// A listener shows a report's messages about one run. It is called by one thread at a time.
typedef void SweepListener(void *context, const char *run, Report *report);

typedef struct {
    Plan plan;
    Shard shard;
    // The options of every run. Here the folder is the sweep's, the video is a name in each run's
    // folder, and the watcher gets the steps of all runs together.
    RunOptions run;
    SweepListener *listener; // gets the watcher's context
    const char *sheet;       // a contact sheet's path, or NULL
    double *times;           // s, rising: the sheet's columns; with none, it shows each run's end
    int time_count;
} SweepOptions;

// These give how many runs belong to this shard, and the run number of each of those.
static inline int sweep_own_count(const SweepOptions *options) {
    int runs = plan_run_count(&options->plan) - options->shard.index;
    return options->shard.count > 0 ? ceil_div(runs, options->shard.count) : runs;
}
static inline int sweep_own_run(const SweepOptions *options, int index) {
    return options->shard.index + index * max_int(options->shard.count, 1);
}

// The path of one run's folder, or NULL if memory ran out.
static inline const char *sweep_run_folder(const SweepOptions *options, int run, Arena *arena) {
    const char *folder = options->run.folder;
    return arena_format(arena, "%s%s%05d", folder, path_separator(folder), run);
}
