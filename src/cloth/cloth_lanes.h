// Vector access to a cloth's particles.
#pragma once

#include "base/lanes.h"
#include "cloth/cloth.h"

LANES_INLINE Floats3 load3(Vec3Array array, int slot) {
    return (Floats3){load(array.x + slot), load(array.y + slot), load(array.z + slot)};
}

LANES_INLINE void store3(Vec3Array array, int slot, Floats3 value) {
    store(array.x + slot, value.x);
    store(array.y + slot, value.y);
    store(array.z + slot, value.z);
}

// Moves particles as part of the substep just taken, so that their velocity changes too.
LANES_INLINE void displace(Particles particles, int slot, Floats3 by) {
    store3(particles.position, slot, add3(load3(particles.position, slot), by));
    store3(particles.velocity, slot, add3(load3(particles.velocity, slot), by));
}

LANES_INLINE Mask is_dynamic_lanes(const Cloth *cloth, int slot) {
    return positive(load(cloth->particles.is_dynamic + slot));
}

LANES_INLINE bool all_finite(Vec3Array position, Range run) {
    Floats zero = splat(0); // until it meets infinity or NaN
    for (int slot = run.begin; slot < run.end; slot += LANES)
        zero += dot3(load3(position, slot), splat3((Float3){0}));
    return mask_bits(less(zero, splat(1))) == ALL_LANES;
}
