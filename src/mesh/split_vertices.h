// Splits a repaired mesh's vertices at UV seams and sharp edges, for drawing.
#pragma once

#include "mesh/repair.h"

// A mesh to draw, which has a vertex for each UV and each normal at a place.
typedef struct {
    Mesh mesh;
    int32_t *source; // by its vertex: the surface's
} RenderMesh;

// With `sharp`, edges that are bent far are not smoothed over. The skin has no normals yet.
bool split_vertices(const RepairedMesh *repaired, bool sharp, RenderMesh *render_mesh,
                    Arena *arena);
