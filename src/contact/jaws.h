// Two collider surfaces that face each other, with cloth between them.
#pragma once

#include "collision/collider_surface.h"

// The least cosine between one jaw's normal and the reverse of the other's. In a wider wedge, cloth
// slides out.
static const double MIN_FACING = 0.5;

typedef struct {
    const ColliderMotion *colliders[2]; // they may be the same
    SurfacePoint points[2];             // with their normals towards the cloth
} Jaws;

// Unit, from the first jaw towards the second while they are apart.
static inline Vec3 jaws_axis(const Jaws *jaws) {
    return vec3_unit(vec3_sub(jaws->points[0].normal, jaws->points[1].normal));
}

// How far a jaw moves its own point.
static inline Vec3 jaws_move(const Jaws *jaws, int side) {
    return collider_carry(jaws->colliders[side], &jaws->points[side], jaws->points[side].point);
}

// Metres between the jaws, which is negative if they overlap.
static inline double jaws_room(const Jaws *jaws) {
    return vec3_dot(vec3_sub(jaws->points[1].point, jaws->points[0].point), jaws_axis(jaws));
}

// The same at the interval's end.
static inline double jaws_end_room(const Jaws *jaws) {
    return jaws_room(jaws) +
           vec3_dot(vec3_sub(jaws_move(jaws, 1), jaws_move(jaws, 0)), jaws_axis(jaws));
}

// The sum of their Coulomb coefficients.
static inline double jaws_friction(const Jaws *jaws) {
    return jaws->colliders[0]->state->collider->friction +
           jaws->colliders[1]->state->collider->friction;
}

// Where cloth is kept when there is no room, as a fraction of the way to the second jaw. That is
// the middle, but cloth is never pressed into an endless plane.
static inline double jaws_balance(const Jaws *jaws) {
    return 0.5 * (1 + (jaws->colliders[1]->state->collider->shape == SHAPE_PLANE) -
                  (jaws->colliders[0]->state->collider->shape == SHAPE_PLANE));
}

// How far the jaws carry cloth at this point. Across their axis, it sticks to the one with more
// friction.
static inline Vec3 jaws_carry(const Jaws *jaws, Vec3 point) {
    const Collider *first = jaws->colliders[0]->state->collider;
    const Collider *second = jaws->colliders[1]->state->collider;
    double across =
        0.5 * (1 + (second->friction > first->friction) - (first->friction > second->friction));
    Vec3 axis = jaws_axis(jaws);
    Vec3 move = collider_carry(jaws->colliders[0], &jaws->points[0], point);
    Vec3 difference = vec3_sub(collider_carry(jaws->colliders[1], &jaws->points[1], point), move);
    return vec3_mul_add(vec3_mul_add(move, difference, across), axis,
                        (jaws_balance(jaws) - across) * vec3_dot(difference, axis));
}
