// Non-penetration and Coulomb friction, as they act on a contact's relative velocity in one solve.
// collider_planes_lanes.h applies them to vertices against colliders, and solver.simd.c to every
// other contact.
#pragma once

#include "base/lanes.h"
#include "contact/stabilization.h"

// The dv along the normal that keeps a contact from closing by more than its separation, and that
// eases it out if the separation is negative. A contact that needs no push gets zero or less.
LANES_INLINE Floats contact_normal_dv(Stabilization stabilization, Floats separation,
                                      Floats normal_velocity) {
    Floats target = clamped(-(separation + SLOP) * stabilization.baumgarte, 0,
                            stabilization.max_depenetration_speed);
    return target - maximum(separation, splat(0)) - normal_velocity;
}

// The fraction of the sliding velocity that friction takes away. It is 1 if the contact sticks.
LANES_INLINE Floats coulomb_friction_loss(Floats friction, Floats normal_dv,
                                          Floats sliding_speed_squared) {
    Floats max_dv = friction * normal_dv;
    Mask slides = less(max_dv * max_dv, sliding_speed_squared);
    return any(slides) ? choose(slides, max_dv / square_root(sliding_speed_squared), splat(1))
                       : splat(1);
}
