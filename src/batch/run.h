// One run: a world in, a folder of frames out.
#pragma once

#include "world/world.h"

typedef struct {
    int64_t steps; // simulated so far
    int frames;    // written so far
    bool at_rest;  // it stopped early for that reason
    bool interrupted;
    double simulate_seconds, render_seconds, encode_seconds; // of CPU time
} RunResult;

// Called often, by one thread at a time. Returning false interrupts the run.
typedef bool RunWatcher(void *context, int64_t steps);

typedef struct {
    const char *folder;
    int64_t steps;
    bool until_rest;
    bool last_only; // write only the final state
    bool pictures;
    bool export_npy;
    bool force; // replace files that no run wrote
    Machine machine;
    RunWatcher *watcher;
    void *watcher_context;
} RunOptions;

// How many frames a run writes, unless it stops early.
static inline int64_t run_planned_frames(const World *world, const RunOptions *options) {
    int64_t interval = world->scene.simulation.steps_per_frame;
    return options->last_only ? 1 : 1 + (options->steps + interval - 1) / interval;
}

// Failures go to the report. Whatever happens, the frames that were written stay, and are whole.
RunResult run_world(const World *world, const RunOptions *options, Report *report);
