// The particle store. A simulation has one, in which each cloth has a contiguous run of slots.
//
// Each coordinate has an array of its own, so that a vector can load consecutive slots. A cloth's
// model chooses the order of its slots, and may leave some empty.
#pragma once

#include "base/arena.h"
#include "base/isa.h"
#include "base/vec.h"

typedef struct {
    float *x, *y, *z;
} Vec3Array;

static inline Vec3Array vec3_array_new(Arena *arena, int count) {
    return (Vec3Array){ARENA_NEW(arena, float, count), ARENA_NEW(arena, float, count),
                       ARENA_NEW(arena, float, count)};
}

// A view that starts at this slot.
static inline Vec3Array vec3_array_from(Vec3Array array, int first) {
    return (Vec3Array){array.x + first, array.y + first, array.z + first};
}

// A view of three rows of a block.
static inline Vec3Array vec3_rows(float rows[3][MAX_LANES]) {
    return (Vec3Array){rows[0], rows[1], rows[2]};
}

static inline Float3 vec3_array_get(Vec3Array array, int slot) {
    return (Float3){array.x[slot], array.y[slot], array.z[slot]};
}

static inline void vec3_array_set(Vec3Array array, int slot, Float3 value) {
    array.x[slot] = value.x;
    array.y[slot] = value.y;
    array.z[slot] = value.z;
}

static inline void vec3_array_add(Vec3Array array, int slot, Float3 value) {
    vec3_array_set(array, slot, float3_add(vec3_array_get(array, slot), value));
}

typedef struct {
    Vec3Array position; // m, from the origin of the particle's cloth
    // Metres per substep, which is the last substep's displacement. Verlet's x - x_prev would lose
    // most of its digits.
    Vec3Array velocity;
    float *mass;       // in its cloth's unit_mass; 0 for an empty slot
    float *is_dynamic; // 1 for a free particle; 0 for a pin or an empty slot
} Particles;

// Check the arena afterwards.
static inline Particles particles_new(Arena *arena, int count) {
    return (Particles){vec3_array_new(arena, count), vec3_array_new(arena, count),
                       ARENA_NEW(arena, float, count), ARENA_NEW(arena, float, count)};
}

// A view of the store that starts at this slot.
static inline Particles particles_from(const Particles *store, int first) {
    return (Particles){vec3_array_from(store->position, first),
                       vec3_array_from(store->velocity, first), store->mass + first,
                       store->is_dynamic + first};
}

// Rounds a count of slots up, so that vector loops need no tail.
static inline int whole_vectors(int slots) { return ceil_div(slots, MAX_LANES) * MAX_LANES; }
