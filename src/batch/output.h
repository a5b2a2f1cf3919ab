// The files of a run.
#pragma once

#include "batch/run.h"

typedef struct {
    int number;
    int64_t step;
    SimMeasures measures;
    Float3 *positions;
    uint64_t geometry_hash;
    uint64_t pixel_hash; // only if the run has pictures
    Bytes png;           // likewise
} Frame;

typedef struct Output Output;

// Takes over the folder from any earlier run. NULL on failure.
Output *output_open(const World *world, const RunOptions *options, Report *report);

// Frames come in order. After a failure the folder is as it was before the call.
bool output_add(Output *output, const Frame *frame, Report *report);

// Finishes the exports, and records the run as failed if the report has an error.
void output_close(Output *output, bool interrupted, Report *report);
