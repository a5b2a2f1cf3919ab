// Discrete intersection tests: what crosses in one pose, whether it started so or was forced to.
#pragma once

#include "collision/broad_phase.h"
#include "collision/collider_set.h"

#define PENETRATION_TOLERANCE 1e-6 // m; a smaller depth is only rounding

typedef struct {
    Vec3 place;
    double fraction;  // of the way along the edge
    Vec3 barycentric; // in the triangle
    Vec3 normal;      // of the triangle
} EdgeTriangleHit;

// Whether the edge passes through the triangle. One that only touches it, or lies in its plane,
// does not.
bool intersect_edge_triangle(const Vec3 edge[2], const Vec3 triangle[3], EdgeTriangleHit *hit);

// An edge through a triangle, a primitive in a sphere or capsule, or a vertex inside another
// collider.
typedef struct {
    int32_t primitive;
    int32_t other; // -1 for a vertex inside a collider
} Intersection;

typedef Array(Intersection) IntersectionArray;

typedef struct {
    int count;
    Vec3 place; // of the first
} IntersectionCount;

// For the whole team: counts the intersections at the mesh's `end`, and lists them if `list` is not
// NULL. Only worker 0 gets the count. It refits the mesh's boxes.
IntersectionCount find_intersections(const CollisionMesh *mesh, const ColliderSet *colliders,
                                     IntersectionArray *list, Isa isa, const Worker *worker);

// Counts the vertices that lie right on another cloth. The boxes must hold the mesh's `end`.
IntersectionCount find_touching_cloths(const CollisionMesh *mesh, Isa isa);

// Whether an intersection is an edge through a triangle, and is still one in this pose.
bool intersection_hit(const CollisionMesh *mesh, const Float4 *pose, Intersection intersection,
                      EdgeTriangleHit *hit);

static inline bool is_edge_through_triangle(const CollisionMesh *mesh, Intersection intersection) {
    return intersection.other >= 0 &&
           primitive_leaf(mesh, intersection.primitive)->type == PRIMITIVE_EDGE &&
           primitive_leaf(mesh, intersection.other)->type == PRIMITIVE_TRIANGLE;
}

// The intersections that are known, and the points that are part of them.
typedef struct {
    IntersectionArray list;
    uint8_t *flags;  // by point
    Float4 *normals; // by point: out of a closed collider that is crossed there, and of any length
} Intersections;

// Call this after changing the list.
void intersections_mark_points(Intersections *intersections, const CollisionMesh *mesh);

// Whether a pair is next to a known intersection. Such pairs must be free to pass each other, or
// the surfaces would be stitched together there.
bool intersections_are_near(const Intersections *intersections, const CollisionMesh *mesh,
                            PairType type, const Candidate *candidate);

// Finds the normals at the mesh's `start`.
void intersections_find_normals(const Intersections *intersections, const CollisionMesh *mesh);

// For such a pair, with its closest points' weights and its normal: whether it is cloth that is
// already on the outside of a collider. That must not pass, or tension would pull it back in.
bool intersections_is_outside(const Intersections *intersections, const int32_t points[4],
                              Float4 weights, Float3 normal);

// The first time that cloth went through something.
typedef struct {
    int64_t step; // counted from 1; 0 if it has not happened
    Vec3 place;
    bool forced; // by pins or colliders; or else the sides were too close to tell apart
} PenetrationEvent;
