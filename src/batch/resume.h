// Decides where a run starts.
#pragma once

#include "batch/checkpoint.h"
#include "batch/table.h"

// All zeros for a run that starts afresh.
typedef struct {
    Checkpoint checkpoint;
    Table table; // of the earlier run
    int frames;  // of those, the ones that stay: all before the checkpoint's step
} Start;

// Changes no file. Fails if `options` ask to resume a folder that cannot be resumed.
bool resume_find_start(Start *start, const World *world, const RunOptions *options,
                       const Folder *folder, Arena *arena, Report *report);

// Whether `options` ask to resume a run that is finished and whole.
bool resume_is_needless(const World *world, const RunOptions *options);
