// The narrow phase: measures a task's candidates a vector at a time, and hands on the few that
// matter.
#pragma once

#include "collision/broad_phase.h"

// `weights` and `span` are those of the closest points at the mesh's `start`.
typedef void ProximityVisitor(void *context, const Candidate *candidate, const float weights[4],
                              Float3 span);

// Visits the candidates that are within contact reach at the mesh's `start`, or come within it on
// the way to its `end`.
typedef void VisitProximities(const CollisionMesh *mesh, const CollisionTask *task,
                              ProximityVisitor *visit, void *context);
ISA_DECLARE(VisitProximities, narrow_phase_visit_proximities);

typedef void CandidateVisitor(void *context, const Candidate *candidate);

// Visits the candidates that need CCD, as no separating axis is known to keep them apart from
// `start` to `end`.
typedef void VisitUnseparated(const CollisionMesh *mesh, const CollisionTask *task,
                              CandidateVisitor *visit, void *context);
ISA_DECLARE(VisitUnseparated, narrow_phase_visit_unseparated);
