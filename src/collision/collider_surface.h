// Points on the surface of a collider of any shape, as it moves through an interval.
#pragma once

#include "collision/collider_set.h"

typedef struct {
    ColliderState *state;
    MeshPose start, end;
} ColliderMotion;

// In the world, at the interval's start.
typedef struct {
    Vec3 point;
    Vec3 normal;      // outwards; for a plane or a mesh, it may face either way
    double distance;  // m along that normal; for a mesh, m in any direction
    Vec3 deformation; // how far the point moves in the collider's own frame
    int triangle;     // of a mesh, or -1
    Vec3 barycentric;
} SurfacePoint;

// A point and its normal, fixed to the surface. They are in the collider's own frame. For a mesh,
// the place is barycentric, and the normal is in the triangle's frame.
typedef struct {
    int32_t triangle;
    Float3 place, normal;
} SurfaceAnchor;

ColliderMotion collider_motion(ColliderState *state, double start_time, double end_time);

// The farthest that a mesh's vertex moves in the collider's own frame, in metres.
double collider_deformation(const ColliderMotion *motion);

// Finds the surface's closest point. Returns false if that is further outside than `reach`.
bool collider_closest_point(const ColliderMotion *motion, Vec3 point, double reach,
                            SurfacePoint *closest);

SurfaceAnchor collider_anchor(const ColliderMotion *motion, const SurfacePoint *point);
SurfacePoint collider_follow(const ColliderMotion *motion, SurfaceAnchor anchor);

// How far a point moves if it is fixed to the surface at `anchor`.
Vec3 collider_carry(const ColliderMotion *motion, const SurfacePoint *anchor, Vec3 point);
