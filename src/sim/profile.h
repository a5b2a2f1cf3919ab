// The stages of a step, with a timer and a counter for each.
#pragma once

#include <stdint.h>

// A row has a stage's constant, its name, and the name of what it counts.
#define STAGE_TABLE(ROW)                                                                           \
    ROW(COLLIDER_PLANES, "collider_planes", "collision_steps")                                     \
    ROW(BROAD_PHASE, "broad_phase", "relisted_points")                                             \
    ROW(NARROW_PHASE, "narrow_phase", "candidates")                                                \
    ROW(INTEGRATE, "integrate", "vertex_substeps")                                                 \
    ROW(CONTACT_SOLVER, "contact_solver", "constraint_passes")                                     \
    ROW(IMPACTS, "impacts", "impacts")                                                             \
    ROW(INTERSECTIONS, "intersections", "searches")

#define STAGE_CONSTANT(id, name, counted) STAGE_##id,
typedef enum { STAGE_TABLE(STAGE_CONSTANT) STAGE_COUNT } Stage;

typedef struct {
    double seconds[STAGE_COUNT]; // of wall time
    int64_t counts[STAGE_COUNT];
} SimProfile;
