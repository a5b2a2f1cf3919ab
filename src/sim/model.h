// What stays constant while cloth moves, in the form that the kernels read.
// Arrays are indexed by slot. Times are in substeps, so a speed is metres per substep.
#pragma once

#include "sim/lattice.h"

enum { TETHERS = 2, PLANES_PER_WORD = 32 };

// A vector for each slot.
typedef struct {
    float *x, *y, *z;
} Field3;

// Keeps each point within reach of one pin.
typedef struct {
    Field3 anchor;
    float *reach; // m; infinite where there is no pin to hold to
} Tether;

typedef struct {
    ColliderShape shape;
    Float3 point;
    Float3 normal;
    float radius;
    float slip;           // share of a touching point's motion that is left after friction
    const int32_t *sides; // of a plane: `side_bit` is set for points that stay behind its normal
    int32_t side_bit;
} Obstacle;

typedef struct {
    Lattice lattice;
    int substeps;
    double substep_seconds;
    double point_mass; // kg
    Vec3 origin;       // positions are relative to this, so that far-off cloth keeps its precision

    float *mobility;         // 1 for a free point; 0 for a pin or an empty slot
    bool pinned;             // anywhere
    float *rest[DIRECTIONS]; // m; 0 where there is no spring
    bool enabled[DIRECTIONS];
    float pull[DIRECTIONS]; // speed gained per metre of stretch, divided by `retention`
    float retention;        // share of speed that is left after damping
    Float3 fall;            // speed gained from gravity

    Tether tethers[TETHERS];
    int tether_count;

    Obstacle *obstacles; // planes first
    int obstacle_count;
    int plane_count;
    float escape_speed; // the fastest that a sphere pushes a point out

    float contact_distance; // m; 0 without self collision
    float contact_push;     // share of the mean push that a point moves by
    float spacing;          // m between neighbours, in the closer direction
} Model;

// Each returns false if memory ran out.
bool model_build(Model *model, const SimSpec *spec, Arena *arena);
bool model_add_tethers(Model *model, const SimSpec *spec, Arena *arena);

// Where a point starts, relative to the model's origin.
Float3 model_start(const Model *model, const SimSpec *spec, int column, int row);

static inline Field3 field_new(Arena *arena, int count) {
    return (Field3){ARENA_NEW(arena, float, count), ARENA_NEW(arena, float, count),
                    ARENA_NEW(arena, float, count)};
}

static inline Float3 field_get(Field3 field, int slot) {
    return (Float3){field.x[slot], field.y[slot], field.z[slot]};
}

static inline void field_set(Field3 field, int slot, Float3 value) {
    field.x[slot] = value.x;
    field.y[slot] = value.y;
    field.z[slot] = value.z;
}
