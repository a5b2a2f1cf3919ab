// Baumgarte stabilization (1972): how fast cloth that is too close to something regains its offset.
#pragma once

#include <math.h>

// A contact may sink this many metres unopposed. Pushing at rounding errors would make cloth creep.
static const float SLOP = 1e-5F;

typedef struct {
    float baumgarte;               // the fraction of its depth that a contact recovers in a substep
    float max_depenetration_speed; // m per substep
} Stabilization;

static inline Stabilization stabilization_for(double substep_seconds) {
    const double recovery_seconds = 0.02;
    const double max_speed = 0.25; // m/s
    return (Stabilization){(float)fmin(substep_seconds / recovery_seconds, 0.1),
                           (float)(max_speed * substep_seconds)};
}
