// One run: a world in, a folder of frames out.
#pragma once

#include "store/inputs.h"
#include "world/frame_renderer.h"
#include "world/incidents.h"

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

// Called often, by one thread at a time. Returning false interrupts the run.
typedef bool RunWatcher(void *context, int64_t steps);

// The cloth at one step; or at the run's end, whose step it then gets, if that comes first.
typedef struct {
    int64_t step;
    Float3 *positions;
} Pose;

typedef struct {
    const char *folder;
    const Inputs *inputs;
    const Origin *origin; // of the sweep that the run is in; NULL for a lone run
    int64_t steps;        // if it is negative, `seconds` decides
    double seconds;       // if it is negative too, the scene does
    bool until_rest;
    bool last_only; // write only the final state
    Outputs outputs;
    const char *video;         // a path, or NULL
    bool force;                // replace work that is not this scene file's, or was changed
    bool resume;               // go on from the folder's checkpoint, if it has one
    bool keeps_finished;       // go on from a finished run too, where that is possible
    double checkpoint_seconds; // of wall time between checkpoints
    bool strict;               // a warning ends the run
    Pose *poses;               // to fill in, in the order of their steps
    int pose_count;
    ExecContext exec;
    RunWatcher *watcher;
    void *watcher_context;
} RunOptions;

static inline Origin run_origin(const RunOptions *options, const Folder *folder) {
    return options->origin ? *options->origin : inputs_origin(options->inputs, folder, false);
}

// How many steps a run takes and how many frames it writes, unless it stops early.
int64_t run_steps(const World *world, const RunOptions *options);
int64_t run_planned_frames(const World *world, const RunOptions *options);

// Whether cloth that last moved at one step counts as at rest at another.
bool run_has_rested(const World *world, int64_t last_moved, int64_t step);

// Fails if that is too many frames, or a mask would have too many objects.
bool run_check_limits(const World *world, const RunOptions *options, Report *report);

// Failures go to the report. Whatever happens, the frames that were written stay, and are whole.
RunResult run_world(const World *world, const RunOptions *options, Report *report);
