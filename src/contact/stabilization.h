// Baumgarte stabilization (1972): how fast cloth that is too close to something regains its offset.
#pragma once

#include <math.h>

// A contact may sink this many metres unopposed. Pushing at rounding errors would make cloth creep.
static const float SLOP = 1e-5F;

typedef struct {
    float baumgarte;               // the fraction of its depth that a contact recovers in a solve
    float max_depenetration_speed; // m from one solve to the next
} Stabilization;

#define MAX_DEPENETRATION_SPEED 0.25 // m/s

// Collider planes are solved exactly, so they can recover in 0.01 s.
static inline Stabilization stabilization_for_planes(double substep_seconds) {
    return (Stabilization){(float)fmin(substep_seconds / 0.01, 1),
                           (float)(MAX_DEPENETRATION_SPEED * substep_seconds)};
}

// Constraints share points, and are not solved exactly. They recover in 0.02 s, and in no fewer
// than ten passes, so that their pushes can spread through a pile.
static inline Stabilization stabilization_for_constraints(double pass_seconds) {
    return (Stabilization){(float)fmin(pass_seconds / 0.02, 0.1),
                           (float)(MAX_DEPENETRATION_SPEED * pass_seconds)};
}
