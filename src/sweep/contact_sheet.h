// A contact sheet: one labelled picture of a sweep's runs.
//
// Runs hand over poses, not pictures. Once all are in, one camera is fitted to them, and each is
// drawn at the size of its cell.
#pragma once

#include "sweep/sweep_options.h"

typedef struct Sheet Sheet;

// Each passes if the sweep has no sheet. `points` is the sum over all runs.
bool sheet_check(const SweepOptions *options, Report *report);
bool sheet_check_times(const SweepOptions *options, const World *world, Report *report);
bool sheet_check_size(const SweepOptions *options, double points, Report *report);

// NULL if memory ran out.
Sheet *sheet_create(const SweepOptions *options);
void sheet_destroy(Sheet *sheet);

// Has a run keep the poses that its cells show. False if memory ran out.
bool sheet_ask_for_poses(Sheet *sheet, int run, const World *world, RunOptions *options);

// Says that a run has its poses. The cells of any other are marked as failed.
void sheet_accept(Sheet *sheet, int run, const World *world);

// `motion` is the outline that the runs' frames share, or NULL.
bool sheet_write(const Sheet *sheet, const FramingPoints *motion, Report *report);
