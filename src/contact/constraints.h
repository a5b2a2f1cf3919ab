// Turns each pair of primitives that is in contact into a linear constraint. The weighted sum of
// the pair's four points may not pass a plane, which holds for one collision step.
#pragma once

#include "collision/intersection.h"
#include "contact/surfaces.h"

// For the solver's threads, space is cut into slabs, which are numbered round and round. A
// constraint belongs to a slab if its points are all in that one and the next.
enum { SLABS = 64, NO_SLAB = SLABS };

// Time is counted in ticks, except that the solver counts in passes while it has the constraints.
//
// A constraint has only free points. The place of a pin or a collider's point is taken by one of
// the others, with no weight. Members are paired so that the solver can load them as Float4s.
typedef struct {
    int32_t points[4];
    Float4 weights;
    Float4 responses; // each point's dv for a unit of relative dv
    union {
        struct {
            Float3 normal;
            float friction; // Coulomb's coefficient
        };
        Float4 normal_and_friction;
    };
    union {
        struct {
            Float3 bias;       // the part of the relative velocity that pins and colliders make
            float max_impulse; // beyond what stops the pair closing
        };
        Float4 bias_and_max_impulse;
    };
    union {
        struct {
            Float3 impulse;   // the running average of the relative dv that a tick has needed
            float separation; // m, beyond the offset
        };
        Float4 impulse_and_separation;
    };
    uint64_t pair_key; // as bvh_pair_key gives it
    float offset;      // m
} ContactConstraint;

// A pair of cloth and a collider, behind which another collider may leave too little room.
typedef struct {
    Candidate pair;
    PairType type;
    Float4 weights;
    Float3 normal;
} PressedPair;

typedef struct {
    uint64_t pair_key;
    Float3 impulse;
} CachedImpulse;

typedef Array(CachedImpulse) ImpulseCache;

// The constraints of one task of the broad phase, in the order of their keys.
typedef struct {
    _Alignas(64) Array(ContactConstraint) constraints;
    Array(uint8_t) slabs; // by constraint
    Array(PressedPair) pressed;
    int slab_counts[SLABS + 1];
    float max_load;     // the largest cached impulse, as a fraction of its pair's offset
    bool has_radius;    // some pair is with a sphere or a capsule
    ImpulseCache cache; // the impulses that the last collision step ended with, in the same order
} ConstraintList;

void constraints_clear(ConstraintList *list);
void constraints_free(ConstraintList *list);

// Completes a constraint that has all four of its points, and adds it to the list, unless none of
// them can move.
void constraints_add(ConstraintList *list, const Surfaces *surfaces, ContactConstraint *constraint);

// The narrow phase for one task: replaces the constraints with those of the task's candidates,
// which take their impulses from the cache. Pairs next to a known intersection get none.
void constraints_find(ConstraintList *list, CollisionTask *task, const Surfaces *surfaces,
                      const Intersections *intersections, Isa isa);

// Replaces the cache with the constraints' impulses.
void constraints_store_impulses(ConstraintList *list);
