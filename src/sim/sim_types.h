// The types that the inside and the outside of a simulation share.
#pragma once

#include "cloth/cloth_def.h"
#include "collision/collider.h"

typedef struct {
    const ClothDef *cloths;
    int cloth_count;
    const Collider *colliders; // planes first; applied in this order
    int collider_count;
    Vec3 gravity; // m/s²
    Wind wind;
    Timing timing;
} SimDef;

enum { BEFORE_START = -1 }; // the step of an event while the cloth settled

// The first time that cloth was found stretched far past what real cloth survives.
typedef struct {
    int64_t step; // 0 if it has not been
    int cloth;
    double strain;
    Vec3 place;
} Overstretch;

typedef struct Sim Sim;
