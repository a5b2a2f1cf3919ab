// Surface contact: keeps the triangles of cloths from crossing each other and the colliders.
// docs/contact.md has the promise, and sim/step.c calls these stages in order.
//
// Pairs are always visited in one order, and what they do depends on geometry alone. So neither the
// age of the broad phase's list nor the number of threads changes a result.
#pragma once

#include "contact/impact_zones.h"
#include "contact/solver.h"

#include <stdatomic.h>

typedef struct {
    Surfaces surfaces;
    BroadPhase broad_phase;
    ContactSolver solver;
    ImpactZones zones;
    Intersections intersections;
    Float4 *contour_gradients; // scratch for untangling

    bool needs_another_pass;             // of impact zones; this tells the team
    bool has_unresolved_impacts;         // since the last intersection test
    atomic_bool needs_intersection_test; // something may have crossed unseen since then
    PenetrationEvent penetration;
} Contact;

// Also finds the intersections that the cloths start with. Returns false if memory ran out. Free it
// whatever the result.
bool contact_build(Contact *contact, Cloth **cloths, int count, const Particles *store,
                   const ColliderSet *colliders, Arena *arena);
void contact_free(Contact *contact);
bool contact_ran_out_of_memory(const Contact *contact);

// The next three are for the whole team. Each returns a count, which only worker 0 may use.

// The broad phase, for a collision step that ends at this time. Counts the lists that it made.
int contact_find_candidates(Contact *contact, double end_time, Isa isa, const Worker *worker);

// The narrow phase. It also warm starts the first substep, and counts the constraints.
int contact_find_constraints(Contact *contact, Isa isa, const Worker *worker);

// CCD and impact zones, after the substeps. Counts the impacts of all passes.
int contact_resolve_impacts(Contact *contact, int64_t step, Isa isa, const Worker *worker);

// After a step: looks for intersections if that is due. Returns whether it looked.
bool contact_track_intersections(Contact *contact, int64_t step, Isa isa);

// Lists the intersections at the mesh's `end`.
IntersectionCount contact_find_intersections(Contact *contact, Isa isa);

// Brings the mesh to a time, after the particles and the list of intersections have been replaced.
void contact_resume(Contact *contact, double time);
