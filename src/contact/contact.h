// Surface contact: keeps the triangles of cloths from crossing each other and the colliders.
// docs/contact.md has the promise, and sim/step.c calls these stages in order.
//
// Pairs are always visited in one order, and what they do depends on geometry alone. So neither the
// age of the broad phase's list nor the number of threads changes a result.
#pragma once

#include "contact/impact_zones.h"
#include "contact/pinches.h"
#include "contact/solver.h"

#include <stdatomic.h>

typedef struct {
    Surfaces surfaces;
    BroadPhase broad_phase;
    ContactSolver solver;
    Pinches pinches;
    ImpactZones zones;
    Intersections intersections;
    Float4 *contour_gradients; // scratch for untangling

    int constraint_count;
    int32_t max_ticks;           // in the next collision step; it falls while CCD has much to mend
    int32_t settling_ticks;      // for which it has lately been settling on a sphere or a capsule
    bool has_unresolved_impacts; // since the last intersection test
    atomic_bool needs_intersection_test; // something may have crossed unseen since then
    bool is_stale; // a cloth has begun to keep its gap, so this must be built again
    PenetrationEvent penetration;
} Contact;

// The struct starts as all zeros. Returns false if memory ran out. Free it whatever the result, and
// call contact_resume before the first step.
bool contact_build(Contact *contact, Cloth **cloths, int count, const ColliderSet *colliders,
                   Arena *arena);
void contact_free(Contact *contact);
bool contact_ran_out_of_memory(const Contact *contact);

// The rest but the last are for the whole team, and give every worker the same result.

// Starts a collision step, before the cloths are posed.
void contact_begin_step(Contact *contact, CollisionStep step, const Worker *worker);

// The broad phase. Returns how many points it listed again.
int contact_find_candidates(Contact *contact, Isa isa, const Worker *worker);

// The narrow phase. Returns how many constraints there are, or else that colliders have trapped
// more cloth. That must then be posed again, and both phases repeated.
enum { CONTACT_MUST_REPEAT = -1 };
int contact_find_constraints(Contact *contact, Isa isa, const Worker *worker);

// CCD and impact zones, after the last tick. Returns the count of impacts in all passes. `step` is
// the number of the step at which the collision step ends.
int contact_resolve_impacts(Contact *contact, int64_t step, Isa isa, const Worker *worker);

// After a collision step: looks for intersections if that is due. Returns whether it looked.
bool contact_track_intersections(Contact *contact, int64_t step, Isa isa, const Worker *worker);

// Counts the intersections at the mesh's `end`. Only worker 0 gets the count.
IntersectionCount contact_count_intersections(Contact *contact, Isa isa, const Worker *worker);

// Takes up the particles as they are at this time. Unless the list of intersections has been
// filled in, it is made.
void contact_resume(Contact *contact, double time, bool has_intersections);
