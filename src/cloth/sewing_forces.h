// The forces on a garment's panels while it is sewn.
#pragma once

#include "cloth/particles.h"

// A thread between two particles. It only pulls, and takes up any slack at once.
typedef struct {
    int32_t slots[2];
    float length;  // m
    float take_up; // m that it shortens by in each substep; if this is negative, it is loose
    float pull;    // the closing dv for each metre that it is stretched by
} StitchSpring;

// It keeps a particle from sinking below a level.
typedef struct {
    int32_t slot;
    float level; // m along `up`, from the cloth's origin
} Support;

// A steady force on a particle.
typedef struct {
    int32_t slot;
    Float3 dv; // in each substep
} Tug;

// All zeros is none.
typedef struct {
    StitchSpring *springs;
    int spring_count;
    float shortest; // m; no spring gets shorter
    float max_lead; // m; a spring waits while it is stretched by this much, which limits its force
    const Support *supports;
    int support_count;
    Float3 up;
    const Tug *tugs;
    int tug_count;
} SewingForces;

#define MAX_SEWING_PULL 0.3F // more would upset the substep's stability

// Gives the particles one substep's dv. `displacement` is added to their positions.
void sewing_forces_add(const SewingForces *forces, Particles particles, Vec3Array displacement);
