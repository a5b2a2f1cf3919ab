// Vector access to the arrays of a simulation.
#pragma once

#include "base/lanes.h"
#include "sim/stages.h"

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
