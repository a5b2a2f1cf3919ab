// Saves all that a simulation needs in order to go on exactly, and restores it in place.
//
// A state is a series of tagged sections. They name things by cloth and vertex, and never by slot
// or tree leaf, so the solver's memory layout is free to change. docs/resuming.md lists them.
#pragma once

#include "sim/sim.h"

size_t sim_state_bytes(const Sim *sim);
void sim_save(const Sim *sim, char *state);

// The simulation must have the definition that the state was saved with, and may be at any step or
// have diverged. A state that does not fit gives STATUS_BAD_INPUT, and changes nothing. A
// simulation that has run out of memory, here or before, cannot go on.
Status sim_restore(Sim *sim, int64_t steps, Bytes state);

// Rewrites the state of a checkpoint of format 1 as sections, in the arena.
Status sim_migrate_format_1(const Sim *sim, Bytes *state, Arena *arena);
