// The space that a camera should hold.
#pragma once

#include "world/world.h"

enum { OUTLINE_SIDE = 9, MAX_OUTLINE = 1024 };

// Points around all that the cloth is expected to reach.
struct Outline {
    Vec3 points[MAX_OUTLINE];
    int count;
    Vec3 centre;
    double radius; // m
};

// An estimate from the scene's geometry alone, so that runs that differ only in stiffness,
// damping or length share a camera.
void outline_predict(Outline *outline, const World *world);

// Adds an actual pose of the world's cloth, with the spheres near it, to an outline that may be
// empty.
void outline_add_pose(Outline *outline, const World *world, const Float3 *positions);
