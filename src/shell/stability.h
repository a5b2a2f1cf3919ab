// Bounds on the highest frequency of each vertex of a mesh, from which its rates are chosen.
#pragma once

#include "shell/rest_element.h"

// N/m, along the weft and the warp. Bending uses only the first.
typedef struct {
    float weft, warp;
} Stiffness;

// A triangle's stiffness is at most that of these springs, from its vertices to the ground.
typedef struct {
    int32_t vertex[STENCIL];
    Stiffness at[STENCIL];
    float scale; // the fraction of that stiffness that the triangle keeps
} StiffnessBound;

typedef struct {
    const ClothDef *def;
    StiffnessBound *membrane, *bending; // by triangle
    double surface_area;                // m²
    double total_area;                  // m² of the cloth's own fabric that weigh as much

    // By vertex.
    float *areas;   // m² of that fabric that it stands for; 0 if no triangle uses it
    float *weights; // m² of cloth that it weighs as; at first the same
    const bool *clamped;
    Stiffness *sums;            // as stability_sum left them
    struct RankedVertex *ranks; // scratch
} Stability;

// Check the arena afterwards.
Stability stability_analyse(const ClothDef *def, Arena *arena);

// Sums `membrane` or `bending` at each vertex.
void stability_sum(const Stability *stability, const StiffnessBound *bounds);

// The squared frequency of a vertex with this stiffness, in 1/s².
double stability_frequency_squared(const Stability *stability, Stiffness stiffness, int vertex);

// The stiffness of a vertex whose triangles are well shaped, whatever their size.
Stiffness stability_well_shaped(const Fabric *fabric);

// The frequency that this fraction of the area is under, times a safety margin; or the highest of
// all, if that is less.
double stability_usual_frequency(const Stability *stability, const StiffnessBound *bounds,
                                 double fraction);
