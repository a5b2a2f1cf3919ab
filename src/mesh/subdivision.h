// One level of Loop's subdivision (1987) for drawing, with a hem along each border.
//
// Each point moves only along its normal, so that prints keep their shape. Borders pass through
// their own vertices.
#pragma once

#include "mesh/split_vertices.h"

// A fine vertex is halfway between two coarse ones, which may be the same.
typedef struct {
    int32_t parents[2];
    int32_t point; // vertices that differ only in UV or material share one
} FineVertex;

// A fine vertex on a border, with the three that make its hem.
typedef struct {
    int32_t vertex, first;
    int32_t neighbours[2]; // along the border, before and after; or itself
} HemVertex;

typedef struct {
    RenderMesh fine;
    FineVertex *vertices;
    HemVertex *hems;
    int hem_count;

    // The points are the coarse vertices, and then the midpoints of edges.
    int point_count;
    int32_t (*stencils)[4]; // by point: the ends of its edge, and the vertices beyond those
    uint8_t *rules;         // likewise
    Float3 *flat;           // where each point is on the coarse surface
    Float3 *offsets;        // from there to the smooth one
    float *flatness;        // by coarse vertex: the least cosine of its faces to its normal
} Subdivision;

// `is_fixed` is by the coarse mesh's `source`, or by vertex if it has none. Check the arena.
Subdivision subdivision_make(const RenderMesh *coarse, const bool *is_fixed, bool tangents,
                             Arena *arena);

// Sets `flat` and `offsets` from a pose with normals, and gives the fine mesh its directions.
void subdivision_smooth(Subdivision *subdivision, const Mesh *coarse);

// Sets the fine positions from those two, which the caller may have changed. The hems are this
// many metres thick.
void subdivision_place(const Subdivision *subdivision, float hem);
