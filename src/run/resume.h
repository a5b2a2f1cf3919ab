// Decides where a run starts.
#pragma once

#include "run/checkpoint.h"
#include "store/frame_log.h"
#include "store/occupant.h"

// A resume point is all zeros for a run that starts afresh.
typedef struct {
    Checkpoint checkpoint;
    FrameLog log; // of the earlier run
    int frames;   // how many of its frames stay: all before the checkpoint's step
} ResumePoint;

// Decides whether the run continues the folder's occupant or replaces it, and changes no file.
// Fails if `options` ask to resume a run that cannot be resumed, or if work would be lost unasked.
bool resume_find_start(ResumePoint *start, const Occupant *occupant, const World *world,
                       const RunOptions *options, Arena *arena, Report *report);

// Whether the folder holds a run to resume that version 1.0 began.
bool resume_began_in_1_0(const char *path);

// Whether the folder's run is finished and whole, and `options` ask to keep such a run.
bool resume_is_needless(const World *world, const RunOptions *options);
