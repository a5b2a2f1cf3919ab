// docs/model.md in plain double precision: lists of springs, x and x_prev, and every pair of points
// tested. It shares no code with the solver, and leaves out what only guards against extremes.
#pragma once

#include "sim/sim.h"

// Positions after this many steps, each of `substeps` substeps.
Vec3 *reference_simulate(const SimDef *spec, int steps, int substeps, Arena *arena);
