// The runs of a sweep: each sample of the random keys, with every combination of the others.
#pragma once

#include "batch/variation.h"
#include "world/outline.h"

enum { MAX_RUNS = 10000000 };

typedef struct {
    const SceneSource *source;
    Variation *variations; // of those that are not random, the last one changes fastest
    int variation_count;
    int64_t samples, seed;
} Plan;

// Stops counting once past MAX_RUNS.
int plan_run_count(const Plan *plan);

bool plan_is_random(const Plan *plan);

// Fails if it is too large, or its keys are unknown or undo each other.
bool plan_check(const Plan *plan, Report *report);

// Whether its first runs have the values of all the earlier plan's.
bool plan_extends(const Plan *plan, const Plan *earlier);

// It may be in `room`.
const char *plan_value(const Plan *plan, int run, int variation, Phrase *room);

typedef struct {
    char text[256];
} RunName;

// Such as "run 00003 (cloth.ks=500)".
RunName plan_describe(const Plan *plan, int run);

// Makes `source` the scene of one run.
bool plan_scene(const Plan *plan, int run, SceneSource *source, Report *report);

// NULL on failure.
World *plan_world(const Plan *plan, int run, Report *report);
