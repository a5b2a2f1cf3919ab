// One triangle of fabric at rest, with the three beyond its edges.
#pragma once

#include "sim/field.h"

enum { STENCIL = 6 };

typedef struct {
    // Its corners, and then the far vertex of the flap opposite each; or that corner again.
    int32_t vertex[STENCIL];
    double area;          // m²; 0 if it is too small to matter
    double flap_areas[3]; // m²; 0 where the edge is free
    double corner_areas[3];
    double weft[3], warp[3]; // each thread's direction is the corners' positions summed with these
    double hinges[3][3];     // N·m; the moment at each edge for a radian at each
    double slopes[3][STENCIL]; // radians at each edge as each vertex rises by a metre
} Element;

// `clamped` says, by vertex, which are pinned for good.
Element element_make(const ClothDef *cloth, const bool *clamped, int triangle);

// Only fills in the vertices.
void element_stencil(const ClothDef *cloth, int triangle, int32_t vertex[STENCIL]);

// The pins that never let go. NULL if memory ran out.
bool *element_find_clamped(const ClothDef *cloth, Arena *arena);
