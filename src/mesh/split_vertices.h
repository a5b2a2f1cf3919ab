// Splits a repaired mesh's vertices at UV seams and sharp edges, for drawing.
#pragma once

#include "mesh/repair.h"

// A mesh to draw, which has a separate vertex for each UV and each normal at one position.
typedef struct {
    Mesh mesh;
    int32_t *source; // by vertex: its vertex in the repaired mesh
} RenderMesh;

// With `sharp`, sharp edges get a normal for each side. The result has no normals yet. Returns
// false if memory ran out.
bool split_vertices(const RepairedMesh *repaired, bool sharp, RenderMesh *render_mesh,
                    Arena *arena);
