// What happens before frame 0. Rigs ease out of their bind poses, and all other colliders and pins
// are held as they are at time 0.
#pragma once

#include "sim/sim.h"

// The definition that holds all but the cloth still, in the poses that the cloth starts on. It is
// NULL if memory ran out.
SimDef *preroll_freeze(const SimDef *def, Arena *arena);

// The same for one cloth's pins. Check the arena afterwards.
void preroll_freeze_pins(ClothDef *cloth, Arena *arena);

// Seconds of the longest lead-in that comes before time 0.
double preroll_lead_in(const SimDef *def);

// Called before each slice of steps, which is a fraction of a second's work. It returns false to
// stop.
typedef bool SliceHook(void *context);

// Takes any lead-in, lets the cloth hang for a whole number of frames more, and makes that step 0.
// Returns false, and changes nothing, if that fails or the hook stops it. The hook may be NULL.
bool preroll_settle(Sim *sim, int64_t steps, ExecContext *exec, SliceHook *hook, void *context,
                    Report *report);
