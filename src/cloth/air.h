// The air as one cloth feels it: a steady wind, and gusts. aerodynamics_lanes.h has its force.
#pragma once

#include "cloth/cloth_def.h"

enum { GUSTS = 8 };

// A wave of velocity that travels with the wind.
typedef struct {
    Float3 amplitude; // m per substep
    Float3 cycles;    // per metre
    double start;     // cycles at the cloth's origin at time 0
    double frequency; // Hz
    float phase;      // cycles at the cloth's origin, at the last update
} Gust;

// All zeros is a vacuum.
typedef struct {
    float drag;      // 1/m: half the air's density, over the cloth's mass per square metre
    float min_speed; // added to the flow's speed in the drag, so that slow motion dies away too
    Float3 velocity; // m per substep
    Gust gusts[GUSTS];
    int gust_count;
} Air;

// `cloth_density` is in kg/m², and `origin` is the cloth's.
Air air_make(const Wind *wind, double cloth_density, double substep_seconds, Vec3 origin);

// Moves the gusts to this time.
void air_update(Air *air, double time);
