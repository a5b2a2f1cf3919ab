// The files of a run.
#pragma once

#include "batch/resume.h"

typedef struct {
    int number;
    int64_t step;
    SimMeasures measures;
    Float3 *positions;
    uint64_t geometry_hash;
    const Image *image; // NULL if the run draws nothing
    uint64_t pixel_hash;
    Bytes png; // if the run has pictures
} Frame;

typedef struct Output Output;

// Takes over the folder from any earlier run, keeping the frames before the start. NULL on failure.
Output *output_open(const World *world, const RunOptions *options, const Folder *folder,
                    const Start *start, Report *report);

// Gives the video the next of the kept frames. It needs them all before any new one.
bool output_replay(Output *output, Report *report);

// Frames come in order. Returns false if the run should end; no part of a frame is left behind.
bool output_add(Output *output, const Frame *frame, Report *report);

// Finishes the exports, and records the run as failed if the report has an error.
void output_close(Output *output, bool interrupted, Report *report);
