// Points that keep their offset from the nearest place on a collider.
//
// On a mesh that deforms, the offset turns with a patch around that place. One triangle alone would
// turn erratically as it shears, and pull neighbouring points apart.
#pragma once

#include "collision/collider.h"

typedef struct {
    Triangle corners;
    Float3 barycentric;
} MeshPlace;

typedef struct {
    Vec3 offset; // in the patch's frame; or the point itself, in the frame of a rigid collider
    bool has_patch;
    MeshPlace nearest;
    MeshPlace rim[4]; // of the patch, in pairs that are opposite each other
} Binding;

// Binds a point to a collider in the pose that the cloth starts on.
Binding binding_make(const Collider *collider, Vec3 point);

// Where the point is, for a pose of that collider.
Vec3 binding_follow(const Binding *binding, const MeshPose *pose);
