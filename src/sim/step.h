// The step loop. A step is one or more collision steps, and each of those is one or more substeps.
#pragma once

#include "sim/internal.h"

// For the whole team: takes the step that follows `steps_done` others. It stops early if a position
// stops being finite.
void sim_step(Sim *sim, int64_t steps_done, Isa isa, const Worker *worker);
