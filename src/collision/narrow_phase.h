// The narrow phase: measures a task's candidates a vector at a time, and hands on the few that
// matter.
#pragma once

#include "collision/broad_phase.h"

// A pair in contact, as it is expected to be at some time in the collision step.
typedef struct {
    const Candidate *pair;
    Float4 weights;   // of the closest points, as closest_points gives them
    Float3 normal;    // unit, from the second primitive to the first
    float separation; // m beyond the gap that the pair should keep, at `start`
} Proximity;

typedef void ProximityVisitor(void *context, const Proximity *proximity);

// Visits the candidates that are within contact reach at the mesh's `start`, or come within it on
// the way to its `end`. Two edges that are closest at an end are left out, as a vertex and a
// triangle have that contact too.
//
// It also notes each candidate's clearance: the metres by which its primitives may together end
// elsewhere than at this `end`, and still need no CCD.
typedef void VisitProximities(const CollisionMesh *mesh, CollisionTask *task,
                              ProximityVisitor *visit, void *context);
ISA_DECLARE(VisitProximities, narrow_phase_visit_proximities);

typedef void CandidateVisitor(void *context, PairType type, const Candidate *candidate);

// Visits the candidates that need CCD, as no separating axis is known to keep them apart from
// `start` to `end`. `deviations` has each point's squared distance from the `end` that the
// clearances were noted for.
typedef void VisitUnseparated(const CollisionMesh *mesh, const CollisionTask *task,
                              const float *deviations, CandidateVisitor *visit, void *context);
ISA_DECLARE(VisitUnseparated, narrow_phase_visit_unseparated);
