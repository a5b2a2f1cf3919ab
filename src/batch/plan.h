// The runs of a sweep: every combination of some keys' values.
#pragma once

#include "world/outline.h"

enum { MAX_RUNS = 100000 };

typedef struct {
    const char *path;
    const char **values;
    int value_count;
} Variation;

typedef struct {
    const SceneSource *source;
    const Variation *variations; // the last one changes fastest
    int variation_count;
} Plan;

// Reads PATH=V1,V2,... A comma inside brackets or double quotes belongs to its value.
bool variation_parse(Variation *variation, const char *text, Arena *arena, Report *report);

// Stops counting once past MAX_RUNS.
int plan_run_count(const Plan *plan);

const char *plan_value(const Plan *plan, int run, int variation);

typedef struct {
    char text[256];
} RunName;

// Such as "run 00003 (cloth.ks=500)".
RunName plan_describe(const Plan *plan, int run);

// Makes `source` the scene of one run.
bool plan_scene(const Plan *plan, int run, SceneSource *source, Report *report);

// NULL on failure.
World *plan_world(const Plan *plan, int run, Report *report);
