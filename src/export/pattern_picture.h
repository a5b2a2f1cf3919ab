// The picture of `check --picture`: the flat panels of a scene's patterns, with their triangles,
// their names, and each stitch's number on both of its edges.
#pragma once

#include "world/world.h"

// Fails if no cloth is a pattern.
bool pattern_picture_write(const World *world, const char *path, Report *report);
