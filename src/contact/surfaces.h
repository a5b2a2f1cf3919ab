// What takes part in surface contact: a collision mesh, and the cloths whose particles move it.
//
// These cloths come first in the particle store, so a cloth's point in the mesh has the number of
// its particle. They share one tick and one collision step, but each has its own substep. So in
// surface contact, time is counted in ticks.
#pragma once

#include "cloth/cloth.h"
#include "collision/collision_mesh.h"

typedef struct {
    CollisionMesh mesh;
    Cloth **cloths; // by object of the mesh, up to its `cloth_count`
    const ColliderSet *colliders;
    Particles particles; // the whole store
    double tick_seconds;
    CollisionStep step;

    // By point.
    float *inv_mass;     // 1/kg; 0 for a pin, a collider's point or an empty slot
    Vec3Array predicted; // the `end` that surfaces_predict gave a cloth's point
    float *deviations;   // m²; the squared distance of `end` from that
} Surfaces;

// Returns false if memory ran out.
bool surfaces_build(Surfaces *surfaces, Cloth **cloths, int count, const Particles *store,
                    const ColliderSet *colliders, Arena *arena);

// Sets the mesh's `end` to where the particles are, and to where the colliders are at this time.
void surfaces_pose(Surfaces *surfaces, double time);

// For the whole team: starts a collision step. The mesh's `end` is then a prediction, in which each
// particle keeps its velocity.
void surfaces_predict(Surfaces *surfaces, CollisionStep step, Isa isa, const Worker *worker);

// For the whole team: sets the mesh's `end` to where the particles have got to.
void surfaces_read_positions(const Surfaces *surfaces, Isa isa, const Worker *worker);

// Moves a free point's `end`, and its particle with it. The particle's velocity changes to match.
void surfaces_move_point(const Surfaces *surfaces, int point, Vec3 place);

static inline Cloth *surfaces_cloth_of(const Surfaces *surfaces, int point) {
    return surfaces->cloths[surfaces->mesh.point_objects[point]];
}

// How far a point goes in the collision step.
static inline Float4 surfaces_displacement(const Surfaces *surfaces, int point) {
    return surfaces->mesh.end[point] - surfaces->mesh.start[point];
}

// The vector loops of those team functions, for a run of one cloth's slots.
typedef void SurfaceStage(const Surfaces *surfaces, const Cloth *cloth, Range slots);
ISA_DECLARE(SurfaceStage, surfaces_predict_slots);
ISA_DECLARE(SurfaceStage, surfaces_read_slots);
