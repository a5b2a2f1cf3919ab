// The arrays of a simulation. They are indexed by slot: a point's place in memory.
#pragma once

#include "base/array.h"
#include "sim/sim.h"

typedef struct Body Body;

// Works on one band: a stretch of the cloth whose elements reach no further than the band before.
typedef void Stage(Body *body, int band);

// Rates that scenes give as shares are for a step of this length.
#define REFERENCE_SECONDS (1.0 / 2700)

static inline int whole_vectors(int slots) { return ceil_div(slots, MAX_LANES) * MAX_LANES; }

// A vector for each slot.
typedef struct {
    float *x, *y, *z;
} Field3;

static inline Field3 field3_new(Arena *arena, int count) {
    return (Field3){ARENA_NEW(arena, float, count), ARENA_NEW(arena, float, count),
                    ARENA_NEW(arena, float, count)};
}

static inline Float3 field3_get(Field3 field, int slot) {
    return (Float3){field.x[slot], field.y[slot], field.z[slot]};
}

static inline void field3_set(Field3 field, int slot, Float3 value) {
    field.x[slot] = value.x;
    field.y[slot] = value.y;
    field.z[slot] = value.z;
}

static inline void field3_add(Field3 field, int slot, Float3 value) {
    field3_set(field, slot, float3_add(field3_get(field, slot), value));
}
