// What takes part in surface contact: a collision mesh, and the cloths whose particles move it.
//
// A cloth's points are its slots, in order. The cloths share one tick and one collision step, but
// each has its own substep. So in surface contact, time is counted in ticks.
#pragma once

#include "cloth/cloth.h"
#include "collision/candidate.h"
#include "collision/collision_mesh.h"

// Colliders carry a point that they have trapped. It is engulfed if they leave it no room at all.
typedef enum { HOLD_NONE, HOLD_TRAPPED, HOLD_ENGULFED } Hold;

typedef struct {
    CollisionMesh mesh;
    Cloth **cloths; // by object of the mesh, up to its `cloth_count`
    const ColliderSet *colliders;
    int collision_ticks; // the most in a collision step
    double tick_seconds;
    CollisionStep step;

    // By point.
    float *inv_mass;     // 1/kg; 0 for a pin, a collider's point or an empty slot
    uint8_t *holds;      // a Hold
    Vec3Array predicted; // the `end` that surfaces_predict gave a cloth's point
    float *deviations;   // m²; the squared distance of `end` from that
} Surfaces;

// Returns false if memory ran out. The mesh is in the cloths' rest shape, at time 0.
bool surfaces_build(Surfaces *surfaces, Cloth **cloths, int count, const ColliderSet *colliders,
                    Arena *arena);

// Sets the mesh's `end` to where the particles are, and to where the colliders are at this time.
void surfaces_pose(Surfaces *surfaces, double time);

// For the whole team: gives the mesh its `start` for `step`. Its `end` is then a prediction, in
// which each particle keeps its velocity.
void surfaces_predict(Surfaces *surfaces, Isa isa, const Worker *worker);

// For the whole team: sets the mesh's `end` to where the particles have got to.
void surfaces_read_positions(const Surfaces *surfaces, Isa isa, const Worker *worker);

// Moves a free point's `end`, and its particle with it. The particle's velocity changes to match.
void surfaces_move_point(const Surfaces *surfaces, int point, Vec3 place);

static inline Cloth *surfaces_cloth_of(const Surfaces *surfaces, int point) {
    return surfaces->cloths[surfaces->mesh.point_objects[point]];
}

static inline int surfaces_slot_of(const Surfaces *surfaces, int point) {
    return point - surfaces->mesh.objects[surfaces->mesh.point_objects[point]].first_point;
}

// Whether a pair is of a collider, and of cloth that must be free to go into it.
static inline bool surfaces_pass_through(const Surfaces *surfaces, const Candidate *pair) {
    int holds = 0;
    for (int k = 0; k < 4; k++)
        holds |= surfaces->holds[pair->points[k]];
    return holds & HOLD_ENGULFED &&
           (primitive_object(&surfaces->mesh, pair->primitives[0])->collider ||
            primitive_object(&surfaces->mesh, pair->primitives[1])->collider);
}

// How far a point goes in the collision step.
static inline Float4 surfaces_displacement(const Surfaces *surfaces, int point) {
    return surfaces->mesh.end[point] - surfaces->mesh.start[point];
}

// The vector loops of those team functions, for a run of one cloth's slots.
typedef void SurfaceStage(const Surfaces *surfaces, int object, Range slots);
ISA_DECLARE(SurfaceStage, surfaces_predict_slots);
ISA_DECLARE(SurfaceStage, surfaces_read_slots);
