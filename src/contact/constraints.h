// Turns each pair of primitives that is in contact into a linear constraint. The weighted sum of
// the pair's four points may not pass a plane, which holds for one collision step.
#pragma once

#include "collision/intersection.h"
#include "contact/surfaces.h"

typedef struct {
    Float4 normal;
    Float4 surface_velocity; // that a turning sphere or capsule adds to the relative velocity
    Float4 impulse;          // the running average of the relative dv that a substep has needed
    int32_t points[4];
    float weights[4];
    float responses[4]; // each point's dv for a unit of relative dv
    float separation;   // m, beyond the offset
    float friction;     // Coulomb's coefficient
    float max_impulse;
    bool stops_closing; // the dv that stops the pair closing does not count against `max_impulse`
    uint64_t pair_key;  // as bvh_pair_key gives it
} ContactConstraint;

typedef Array(ContactConstraint) ConstraintArray;

// Fills in a constraint's responses and adds it to the list, unless none of its points can move.
void constraints_add(ConstraintArray *list, const float *inv_mass, ContactConstraint constraint);

// The narrow phase for one task: replaces the list with the constraints of the task's candidates.
// Pairs next to a known intersection get none.
void constraints_find(ConstraintArray *list, const CollisionTask *task, const Surfaces *surfaces,
                      const Intersections *intersections, Isa isa);
