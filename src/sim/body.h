// One cloth in motion. Times are in substeps, so a speed is metres per substep.
#pragma once

#include "sim/air.h"
#include "sim/shell.h"
#include "sim/springs.h"

#include <stdatomic.h>

typedef struct {
    Field3 position; // m, from the body's origin
    // Metres moved in the last substep. Verlet's x - x_prev would lose most of its digits.
    Field3 motion;
} State;

struct Body {
    const ClothDef *cloth;
    double substep_seconds;
    Vec3 origin; // near the cloth, so that it keeps its precision far off

    int32_t *slot_of; // by vertex; -1 if no triangle uses it
    int slot_count, band_count;
    double unit_mass; // kg
    float *mass;      // in those units; 0 for an empty slot
    float *mobility;  // 1 for a free point; 0 for a pin or an empty slot
    float retention;  // share of speed that is left after damping
    Float3 fall;      // speed gained from gravity

    State state;
    Springs springs; // or else
    Shell shell;
    Touches touches;
    Air air;
    bool animated;        // pins, colliders or gusts change with time
    atomic_bool diverged; // some position is not finite
};

struct Sim {
    Arena arena;
    const SimDef *spec;
    Body *bodies;        // one for each cloth
    struct Clash *clash; // NULL if no cloth has a whole surface
    int64_t steps;
    Overstretch overstretch;
    ThreadBackoff backoff;
};

// False if memory ran out.
bool body_build(Body *body, const ClothDef *cloth, const SimDef *spec, Arena *arena);

// Where a vertex starts, from the body's origin.
Float3 body_start(const Body *body, int vertex);

static inline double body_round_seconds(const Body *body) {
    return body->substep_seconds * body->cloth->pace.substeps;
}

// The triangle edge that is most stretched, leaving out softened triangles.
typedef struct {
    double strain;
    int vertex; // at one end
} Stretch;
Stretch body_max_stretch(const Body *body);

// For the whole team: if the body is animated, sets up the round that starts at this time.
void body_begin_round(Body *body, double time, const Worker *worker);

// The first frees the pins of handles that have let go. The second also moves the others.
void handles_let_go(Body *body, double time);
void handles_update(Body *body, double time);

// Changes a point's motion in the substep that it has just made, as far as its touches allow.
void body_correct(Body *body, int slot, Float3 change);
