#include "cloth/rates.h"

#include "base/vec.h"

#include <stdint.h>

static const double DRAFT_TICK_STEPS = 3;

// A collision step takes contacts for planes, which holds only while points slide a part of an
// edge. This is the part that they may cover, at a brisk speed in m/s.
static const double EDGE_FRACTION = 1;
static const double BRISK_SPEED = 2.5;
enum { MAX_COLLISION_TICKS = 10 };

// The count of parts that are no longer than `limit`. Rounding must not add one.
static double parts(double whole, double limit) { return fmax(ceil(whole / limit - 1e-9), 1); }

// A default tick divides a step, so the motion does not depend on how many steps a frame has.
static double ticks_per_frame(Timing timing) {
    double tick = fmin(timing.step_seconds, REFERENCE_SECONDS);
    return timing.is_draft
               ? parts(timing.steps_per_frame * timing.step_seconds, DRAFT_TICK_STEPS * tick)
               : timing.steps_per_frame * parts(timing.step_seconds, tick);
}

double rates_choose(Rates *rates, Timing timing, StableIntervals stable, double edge) {
    double ticks = ticks_per_frame(timing);
    double tick = timing.step_seconds / (ticks / timing.steps_per_frame);
    double substeps = parts(tick, stable.substep);
    double needed = ceil(substeps * ticks / timing.steps_per_frame);
    double travel = EDGE_FRACTION * edge * (timing.is_draft ? DRAFT_TICK_STEPS : 1);
    int collision_ticks = (int)clamp(travel / (BRISK_SPEED * tick), 1, MAX_COLLISION_TICKS);
    if (needed <= MAX_SUBSTEPS)
        *rates =
            (Rates){tick, (int)ticks, (int)substeps, collision_ticks,
                    (int)clamp(stable.bending / tick * substeps, 1, collision_ticks * substeps)};
    return needed;
}

Rates rates_by_step(Timing timing, int substeps) {
    return (Rates){timing.step_seconds, timing.steps_per_frame, substeps, 1, 1};
}

static int divide_up(int64_t whole, int part) { return (int)((whole + part - 1) / part); }

void rates_keep_up(Rates *rates, const Rates *other) {
    if (other->ticks_per_frame > rates->ticks_per_frame) {
        rates->substeps =
            divide_up((int64_t)rates->substeps * rates->ticks_per_frame, other->ticks_per_frame);
        rates->ticks_per_frame = other->ticks_per_frame;
        rates->tick_seconds = other->tick_seconds;
    }
    rates->collision_ticks = min_int(rates->collision_ticks, other->collision_ticks);
}

int rates_substeps_per_step(const Rates *rates, Timing timing) {
    return divide_up((int64_t)rates->substeps * rates->ticks_per_frame, timing.steps_per_frame);
}
