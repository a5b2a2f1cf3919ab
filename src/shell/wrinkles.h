// Lets cloth buckle that is pushed along a flat support.
//
// Perfectly flat cloth would never rise there, however hard it was pushed, as its weight is finite
// and the force that lifts it is not. Real cloth has wrinkles finer than an element, which SLACK
// stands for. They raise it off the support, and so give it the kink that a ridge grows from.
#pragma once

#include "contact/collider_planes.h"

typedef struct {
    int32_t slots[2];
    float limit; // m²; with a smaller squared length, it is slack
} SlackEdge;

typedef struct {
    SlackEdge *edges;
    int edge_count;
    float *lifts; // scratch, by slot; zero between uses
} Wrinkles;

// For a cloth whose pins or colliders move. Check the arena afterwards.
Wrinkles wrinkles_make(const Cloth *cloth, Arena *arena);

// Raises the nearest collider plane of each compressed vertex. Call this once the planes are found.
void wrinkles_lift(const Wrinkles *wrinkles, const Cloth *cloth, const ColliderPlanes *planes);
