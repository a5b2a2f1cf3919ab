// Runs the simulations that make a garment, in short rounds. Between those, the sewing can be
// steered, recorded or stopped.
#pragma once

#include "base/array.h"
#include "sewing/garment.h"
#include "sim/preroll.h"

// Sewing has this clock whatever the scene's is.
static const Timing SEWING_TIMING = {REFERENCE_SECONDS, 30, false};
#define ROUND_SECONDS (30 * REFERENCE_SECONDS)

#define SETTLING_DAMPING 0.25 // percent in REFERENCE_SECONDS; it is critical for a long skirt

// Set the first four members, and `pose` and its length if there is to be a recording.
typedef struct {
    ExecContext *exec;
    SliceHook *hook; // may be NULL
    void *context;
    Report *report;
    Float3 *pose; // of all the scene's cloths
    int vertex_count;

    int rounds;
    Array(Float3) poses; // before the first round, and after each
    Array(SimStats) stats;
    GarmentFault fault;
} Sewing;

// Returns NULL, and reports it, if memory runs out or has done so in the arena.
Sim *rounds_begin(Sewing *sewing, const SimDef *def, const Arena *arena);

// Takes one round. The simulation has a cloth for each garment, in order. Returns false if that
// fails or the hook stops it.
bool rounds_take(Sewing *sewing, Sim *sim, Garment *const *garments);
