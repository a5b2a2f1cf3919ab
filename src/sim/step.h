// The step loop. docs/architecture.md has its stages.
#pragma once

#include "sim/internal.h"

// For the whole team: takes collision steps until every island has reached `step`. It stops early
// if a position stops being finite. `last_step` is where the run of such calls will end.
void sim_step(Sim *sim, int64_t step, int64_t last_step, Isa isa, const Worker *worker);
