// The space that a camera should hold.
#pragma once

#include "world/world.h"

enum { MAX_OUTLINE = 1024 };

// Points around all that the cloth is expected to reach.
struct Outline {
    Vec3 points[MAX_OUTLINE];
    int count;
    Vec3 centre;
    double radius; // m
    // The narrowest view that must hold it: vertical degrees, and width over height. They are 0 in
    // an outline of actual poses.
    double fov, aspect;
};

// An estimate from the scene's geometry alone, so that runs that differ only in stiffness,
// damping or length share a camera.
void outline_predict(Outline *outline, const World *world);

bool outline_equal(const Outline *a, const Outline *b);

// Extends an outline, which may be empty, by another.
void outline_merge(Outline *outline, const Outline *other);

// Adds an actual pose of the world's cloth, with the solids near it, to an outline that may be
// empty.
void outline_add_pose(Outline *outline, const World *world, const Float3 *positions);

// A full outline first drops all but its farthest points. Close it afterwards, for its centre and
// radius.
void outline_add(Outline *outline, Vec3 point);
void outline_close(Outline *outline);

typedef struct {
    Vec3 centre;
    double radius;
} Ball;

// Of a collider that is not a plane: a ball around it at the start, and a point that it stays
// behind.
Ball outline_ball_around(const Collider *solid);
Vec3 outline_farthest_of(const Collider *solid, const Rigid *pose, Vec3 direction);
