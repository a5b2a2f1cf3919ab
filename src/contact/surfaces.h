// What takes part in surface contact: a collision mesh, and the cloths whose particles move it.
//
// These cloths come first in the particle store, so a cloth's point in the mesh has the number of
// its particle. They also share one substep and one collision step.
#pragma once

#include "cloth/cloth.h"
#include "collision/collision_mesh.h"

typedef struct {
    CollisionMesh mesh;
    Cloth **cloths; // by object of the mesh, up to its `cloth_count`
    const ColliderSet *colliders;
    Particles particles; // the whole store
    float *inv_mass;     // 1/kg, by point; 0 for a pin, a collider's point or an empty slot
    int substeps;        // of a collision step
    double substep_seconds;
} Surfaces;

// Returns false if memory ran out.
bool surfaces_build(Surfaces *surfaces, Cloth **cloths, int count, const Particles *store,
                    const ColliderSet *colliders, Arena *arena);

// Starts a collision step that ends at this time. The mesh's `end` is then a prediction, in which
// each particle keeps its velocity.
void surfaces_predict(Surfaces *surfaces, double end_time);

// Sets the mesh's `end` to where the particles are.
void surfaces_read_positions(const Surfaces *surfaces);

// Moves a free point's `end`, and its particle with it. The particle's velocity changes to match.
void surfaces_move_point(const Surfaces *surfaces, int point, Vec3 place);

static inline Cloth *surfaces_cloth_of(const Surfaces *surfaces, int point) {
    return surfaces->cloths[surfaces->mesh.point_objects[point]];
}

// How far a point goes in the collision step.
static inline Float4 surfaces_displacement(const Surfaces *surfaces, int point) {
    return surfaces->mesh.end[point] - surfaces->mesh.start[point];
}
