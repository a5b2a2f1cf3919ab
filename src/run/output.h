// Writes a run's folder: run.json, frames.csv, and the files of its exporters.
#pragma once

#include "export/frame.h"
#include "run/resume.h"

typedef struct Output Output;

// Takes over the folder from its occupant, and keeps the frames before the start. Returns NULL on
// failure.
Output *output_open(const World *world, const RunOptions *options, Occupant *occupant,
                    const ResumePoint *start, Report *report);

// Reads a kept frame's picture back for the video, which needs them all, in order, before new ones.
bool output_replay(Output *output, int frame, Report *report);

// Frames come in order. Returns false if the run should end; no part of a frame is left behind.
bool output_add(Output *output, const Frame *frame, Report *report);

// Finishes the exports, and records the run as failed if the report has an error.
void output_close(Output *output, bool interrupted, Report *report);
