// One run: a world in, a folder of frames out.
#pragma once

#include "run/run_options.h"

typedef struct {
    int64_t first_step; // above 0 if it was resumed
    bool replaced;      // it removed an earlier run
    int64_t steps;      // simulated so far
    int frames;         // written so far
    bool reached_end;   // of the simulation, whatever became of the output
    bool at_rest;       // it stopped early for that reason
    bool interrupted;
    bool busy; // it failed because another run has its folder
    double simulate_seconds, render_seconds, encode_seconds; // of CPU time
} RunResult;

// Failures go to the report. Whatever happens, the frames that were written stay, and are whole.
RunResult run_world(const World *world, const RunOptions *options, Report *report);
