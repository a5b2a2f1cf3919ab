#include "cloth/rates.h"

#include "base/vec.h"

// A collision step takes contacts for planes, which holds only while points slide no further than
// about an edge. It allows for a speed in m/s, and has at most so many ticks.
typedef struct {
    double speed, ticks;
} StepLimit;

static const StepLimit FINAL = {2.5, 10};
static const StepLimit DRAFT = {0.9, 45};

// The count of parts that are no longer than `limit`. Rounding must not add one.
static double parts(double whole, double limit) { return fmax(ceil(whole / limit - 1e-9), 1); }

double rates_choose(Rates *rates, Timing timing, StableIntervals stable, double edge) {
    double ticks = parts(timing.step_seconds, REFERENCE_SECONDS);
    double tick = timing.step_seconds / ticks;
    double substeps = parts(tick, stable.substep);
    StepLimit limit = timing.is_draft ? DRAFT : FINAL;
    int collision_ticks = (int)clamp(edge / (limit.speed * tick), 1, limit.ticks);
    if (ticks * substeps <= MAX_SUBSTEPS)
        *rates =
            (Rates){tick, (int)ticks, (int)substeps, collision_ticks,
                    (int)clamp(stable.bending / tick * substeps, 1, collision_ticks * substeps)};
    return ticks * substeps;
}

Rates rates_by_step(Timing timing, int substeps, double edge) {
    double seconds = fmin(edge / FINAL.speed, FINAL.ticks * REFERENCE_SECONDS);
    int ticks = (int)clamp(seconds / timing.step_seconds + 1e-9, 1, FINAL.ticks);
    return (Rates){timing.step_seconds, 1, substeps, ticks, 1};
}
