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

// Gives all cloths with surface contact the shortest substep and collision step of any of them.
// Call this after each cloth's model has planned its own.
void sim_share_substepping(ClothDef *cloths, int count, double step_seconds);

// The definition must outlive the simulation. Returns NULL if memory ran out.
Sim *sim_create(const SimDef *def);
void sim_destroy(Sim *sim);

// Fails if a position stops being finite or memory runs out, and does so until a restore.
bool sim_advance(Sim *sim, int64_t steps, ExecContext *exec, Report *report);

int64_t sim_steps_done(const Sim *sim);
SimProfile sim_profile(const Sim *sim);
PenetrationEvent sim_penetration(const Sim *sim);
Overstretch sim_overstretch(const Sim *sim);

// Gives the position of every vertex of each cloth in turn.
void sim_positions(const Sim *sim, Float3 *positions);

SimStats sim_measure(Sim *sim, Isa isa);

// These need surface contact. The second counts vertices that lie right on another cloth, and must
// follow the first.
IntersectionCount sim_count_intersections(Sim *sim, Isa isa);
IntersectionCount sim_count_touches(const Sim *sim, Isa isa);
