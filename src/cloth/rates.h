// How often each part of a cloth's motion is worked out. docs/architecture.md has the intervals.
//
// Contacts are solved at least once in each tick, and detected once in a collision step of several
// ticks. The membrane is far stiffer than anything else, so it takes several substeps in a tick.
// The forces of bending are kept for as many substeps as is stable.
#pragma once

#include <stdbool.h>

enum { MAX_SUBSTEPS = 1000 }; // in a step

// Scenes give damping and the springs' friction as a loss in a step of this length.
#define REFERENCE_SECONDS (1.0 / 2700)

// How the scene divides time.
typedef struct {
    double step_seconds;
    int steps_per_frame;
    bool is_draft;
} Timing;

typedef struct {
    double tick_seconds;
    int ticks_per_step;
    int substeps;         // in a tick
    int collision_ticks;  // the most in a collision step
    int bending_substeps; // the most for which the forces of bending and the air are kept
} Rates;

// The longest intervals, in seconds, at which a cloth is stable. Any of them may be infinite.
typedef struct {
    double substep;
    double bending; // it need not be met if it is under one substep
} StableIntervals;

// Returns how many substeps a step needs. Unless that is over MAX_SUBSTEPS, it fills in the rates.
// `edge` is the length of the cloth's usual edge, in metres.
double rates_choose(Rates *rates, Timing timing, StableIntervals stable, double edge);

// Rates with one tick in each step, in either quality. With no `edge`, a collision step is one too.
Rates rates_by_step(Timing timing, int substeps, double edge);

static inline double rates_substep_seconds(const Rates *rates) {
    return rates->tick_seconds / rates->substeps;
}

static inline int rates_substeps_per_step(const Rates *rates) {
    return rates->ticks_per_step * rates->substeps;
}
