#include "cloth/rates.h"

#include "base/vec.h"

// A collision step takes contacts for planes, which holds only while points slide no further than
// an edge. It allows for this many m/s.
static const double BRISK_SPEED = 2.5;
enum { MAX_COLLISION_TICKS = 10, DRAFT_FACTOR = 3 }; // a draft's are that many times as long

// The count of parts that are no longer than `limit`. Rounding must not add one.
static double parts(double whole, double limit) { return fmax(ceil(whole / limit - 1e-9), 1); }

double rates_choose(Rates *rates, Timing timing, StableIntervals stable, double edge) {
    double ticks = parts(timing.step_seconds, REFERENCE_SECONDS);
    double tick = timing.step_seconds / ticks;
    double substeps = parts(tick, stable.substep);
    int collision_ticks = (timing.is_draft ? DRAFT_FACTOR : 1) *
                          (int)clamp(edge / (BRISK_SPEED * tick), 1, MAX_COLLISION_TICKS);
    if (ticks * substeps <= MAX_SUBSTEPS)
        *rates =
            (Rates){tick, (int)ticks, (int)substeps, collision_ticks,
                    (int)clamp(stable.bending / tick * substeps, 1, collision_ticks * substeps)};
    return ticks * substeps;
}

Rates rates_by_step(Timing timing, int substeps) {
    return (Rates){timing.step_seconds, 1, substeps, 1, 1};
}
