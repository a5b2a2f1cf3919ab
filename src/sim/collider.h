// The solid things that cloth meets.
#pragma once

#include "animation/track.h"
#include "mesh/bvh.h"

enum { MAX_MESH_COLLIDERS = 32 }; // each point has one word, with a bit for each

// A sphere, a box and a capsule are all the space within `radius` of a box.
typedef enum {
    COLLIDER_PLANE,
    COLLIDER_SPHERE,
    COLLIDER_BOX,
    COLLIDER_CAPSULE,
    COLLIDER_MESH
} ColliderShape;

typedef struct {
    ColliderShape shape;
    // About its centre, with y along a plane's normal or a capsule. A mesh has the identity.
    Transform frame;
    Vec3 half_extents;
    double radius;
    // Coulomb's coefficient for fabric. For springs, the share of a touching point's motion that is
    // lost in 1/2700 s.
    double friction;
    Track track;
    Mesh mesh;         // of a mesh, at time 0
    Bvh bvh;           // likewise
    VertexCache cache; // that deforms it, or all zeros
} Collider;

// Its frame after this many seconds.
Transform collider_pose(const Collider *collider, double time);

// Of anything but a plane, and in its own frame.
Bounds collider_extent(const Collider *collider);

// Metres from its surface, for a point in its own frame; negative inside. Outside a mesh, only the
// sign counts.
double collider_height(const Collider *collider, Vec3 point);

static inline bool collider_moves(const Collider *collider) {
    return collider->track.count > 0 || collider->cache.poses;
}

// How many of a cloth's vertices start on each side of the surface.
typedef struct {
    int outside, inside; // for a plane: in front, and behind
    // A mesh that is far around most of the cloth, which then counts as outside its walls.
    bool is_room;
} Census;

// `places` may be NULL; it gets 1 for each vertex outside, -1 inside, and 0 on the surface.
Census collider_census(const Collider *collider, const Mesh *cloth, const int32_t *weld_map,
                       int8_t *places);
