// Advances cloth. step.c has the loop, and docs/architecture.md explains it.
#pragma once

#include "base/file.h"
#include "collision/intersection.h"
#include "shell/shell_model.h"
#include "sim/profile.h"
#include "sim/sim_types.h"
#include "springs/springs_model.h"

typedef struct {
    double max_strain;     // of the most stretched spring or edge; 0.1 is 10% over its rest length
    double kinetic_energy; // J
    double max_speed;      // m/s
    int crossings;         // -1 if no cloth has surface contact
} SimStats;

bool sim_has_contact(const SimDef *def);

// Gives all cloths with surface contact the shortest collision step of any of them. Call
// this after each cloth's model has planned its own rates.
void sim_share_rates(ClothDef *cloths, int count);

// The definition must outlive the simulation. Returns NULL if memory ran out.
Sim *sim_create(const SimDef *def);
void sim_destroy(Sim *sim);

// Fails if a position stops being finite or memory runs out, and does so until a restore.
bool sim_advance(Sim *sim, int64_t steps, ExecContext *exec, Report *report);

// It is cheapest to stop after a multiple of this many steps from a frame.
int sim_stride(const Sim *sim);

// How many threads the present work can keep busy. It may be 0.
int sim_useful_threads(const Sim *sim);

int64_t sim_steps_done(const Sim *sim);
SimProfile sim_profile(const Sim *sim);
PenetrationEvent sim_penetration(const Sim *sim);
Overstretch sim_overstretch(const Sim *sim);

// Gives the position of every vertex of each cloth in turn.
void sim_positions(const Sim *sim, Float3 *positions);

SimStats sim_measure(Sim *sim, ExecContext *exec);

// These need surface contact. The second counts vertices that lie right on another cloth, and must
// follow the first.
IntersectionCount sim_count_intersections(Sim *sim, ExecContext *exec);
IntersectionCount sim_count_touches(const Sim *sim, Isa isa);
