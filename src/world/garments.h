// The cloths that are sewn: patterns, and meshes with `sew`.
#pragma once

#include "world/world.h"

// Makes a garment of a cloth whose file is sewn. Its mesh has the seams joined, at the middles of
// their stitches. Returns false if memory ran out.
bool garments_describe(World *world, int index, MeshFile *file);

// Sews and settles all garments. Returns false if that fails, or the hook stops it.
bool garments_sew(World *world, Sewing *sewing);
