// Lets a simulation stop at any step, although a collision step may be several steps long.
//
// An island always finishes its collision step. If that takes it past the step that was asked for,
// its particles are put back part of the way, along the straight paths that CCD has checked. They
// go on from the collision step's end, so where a run stops never changes how it goes on. No
// collision step spans a frame, so this happens only between frames.
#pragma once

#include "sim/internal.h"

// Call this before a collision step that will pass the step that is asked for.
void interpolation_keep_start(const Sim *sim, const Island *island);

// Swaps the particles with what was kept.
void interpolation_swap_start(const Sim *sim, const Island *island);

// Brings the particles to the simulation's step, and back to where the islands have got to.
void interpolation_apply(const Sim *sim);
void interpolation_undo(const Sim *sim);
