// Wind, and the drag of still air.
#pragma once

#include "sim/field.h"

enum { GUSTS = 8 };

// A wave of velocity that travels with the wind.
typedef struct {
    Float3 amplitude;
    Float3 cycles;    // per metre
    double start;     // cycles at the body's origin at time 0
    double frequency; // Hz
    float phase;      // cycles at the origin in this round
} Gust;

typedef struct {
    float drag; // 1/m: half the air's density over the cloth's; 0 if it feels no air
    float
        creep; // a speed that is added to the flow's in the drag, so that slow motion dies away too
    Float3 velocity;
    Gust gusts[GUSTS];
    int gust_count;
} Air;

void air_init(Body *body, const Wind *wind);
void air_update(Body *body, double time);
