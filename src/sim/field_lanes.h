// Vector access to the arrays of a simulation.
#pragma once

#include "base/lanes.h"
#include "sim/body.h"

LANES_INLINE Floats3 load3(Field3 field, int slot) {
    return (Floats3){load(field.x + slot), load(field.y + slot), load(field.z + slot)};
}

LANES_INLINE void store3(Field3 field, int slot, Floats3 value) {
    store(field.x + slot, value.x);
    store(field.y + slot, value.y);
    store(field.z + slot, value.z);
}

// Moves points as part of this substep, so that they keep the speed that it gives them.
LANES_INLINE void shift(State state, int slot, Floats3 by) {
    store3(state.position, slot, add3(load3(state.position, slot), by));
    store3(state.motion, slot, add3(load3(state.motion, slot), by));
}

LANES_INLINE Mask is_free(const Body *body, int slot) {
    return positive(load(body->mobility + slot));
}

LANES_INLINE bool all_finite(Field3 position, Range run) {
    Floats zero = splat(0); // until it meets infinity or NaN
    for (int slot = run.begin; slot < run.end; slot += LANES)
        zero += dot3(load3(position, slot), splat3((Float3){0}));
    return mask_bits(less(zero, splat(1))) == ALL_LANES;
}
