// Finds the impacts of a collision step: the pairs that CCD shows to come too close on their
// straight paths, and the vertices that end too close to an endless plane.
#pragma once

#include "collision/intersection.h"
#include "contact/surfaces.h"

// An impact is resolved once the weighted sum of its points reaches `target` along the normal.
typedef struct {
    int32_t points[4];
    double weights[4];
    Vec3 normal;
    double target; // m
    double limit;  // m; with less than this, the points have gone through
    bool is_with_plane;
    Vec3 plane_displacement; // in the collision step, under the vertex
} Impact;

typedef Array(Impact) ImpactArray;

// Replaces the lists with one task's impacts: those of its candidates, and those of its vertices on
// endless planes. Pairs next to a known intersection have none. Returns whether some pair was too
// close to tell its sides apart.
bool impacts_find(ImpactArray *on_pairs, ImpactArray *on_planes, const CollisionTask *task,
                  const Surfaces *surfaces, const Intersections *intersections, Isa isa);
