// Cuts a mesh's long edges in half until none is left, which keeps its shape.
#pragma once

#include "mesh/mesh.h"

// The mesh must have normals and UVs, and may have tangents. The result has no `normal_of`, unless
// nothing was cut. Check the arena afterwards.
Mesh mesh_refined(Mesh mesh, double longest, Arena *arena);
