// One triangle of fabric at rest, with the three beyond its edges.
#pragma once

#include "cloth/cloth_def.h"

enum { STENCIL = 6 };

typedef struct {
    // Its corners, and then the far vertex of the neighbour opposite each, or that corner again.
    int32_t vertex[STENCIL];
    double area;              // m²; 0 if it is too small to matter
    double adjacent_areas[3]; // m²; 0 where the edge is free
    double angles[3];         // radians at each edge; only a cloth with `rest_corners` has these
    double corner_areas[3];
    double weft[3], warp[3]; // each yarn's direction is the corners' positions summed with these
    double hinges[3][3];     // N·m; the moment at each edge for a radian at each
    double angle_gradients[3][STENCIL]; // radians at each edge as each vertex rises by a metre
} RestElement;

// `clamped` says, by vertex, which are pinned for good.
RestElement rest_element_make(const ClothDef *def, const bool *clamped, int triangle);

// Gives only the element's vertices.
void rest_element_stencil(const ClothDef *def, int triangle, int32_t vertex[STENCIL]);
