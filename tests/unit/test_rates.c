// The choice of rates, for random timings and stable intervals.
#include "unit.h"

#include "base/maths.h"
#include "cloth/rates.h"

static const double ROUNDING = 1 + 1e-8;

static uint64_t draws;

static double uniform(void) { return maths_random(17, draws++); }

static double log_uniform(double low, double high) { return low * pow(high / low, uniform()); }

static Timing random_timing(void) {
    Timing timing = {.step_seconds = uniform() < 0.3 ? REFERENCE_SECONDS : log_uniform(1e-5, 0.05)};
    timing.steps_per_frame = (int)log_uniform(1, 500);
    timing.is_draft = uniform() < 0.5;
    return timing;
}

static double random_interval(void) { return uniform() < 0.1 ? INFINITY : log_uniform(1e-6, 0.1); }

// Returns false if the cloth is too stiff, in which case the rates must be left alone.
static bool choose(Rates *rates, StableIntervals *stable, Timing timing) {
    stable->substep = random_interval();
    stable->bending = random_interval();
    *rates = (Rates){0};
    double needed = rates_choose(rates, timing, *stable, log_uniform(1e-4, 1));
    assert_int_equal(rates->substeps == 0, needed > MAX_SUBSTEPS);
    if (needed <= MAX_SUBSTEPS)
        assert_int_equal(rates_substeps_per_step(rates), (int)needed);
    return needed <= MAX_SUBSTEPS;
}

// Bending is never worked out more often than once in a substep.
static void assert_stable(const Rates *rates, StableIntervals stable, Timing timing) {
    assert_true(rates->substeps >= 1 && rates->collision_ticks >= 1 &&
                rates->bending_substeps >= 1);
    assert_true(rates_substep_seconds(rates) <= stable.substep * ROUNDING);
    assert_true(rates->bending_substeps == 1 ||
                rates->bending_substeps * rates_substep_seconds(rates) <=
                    stable.bending * ROUNDING);
    assert_near(rates->ticks_per_step * rates->tick_seconds / timing.step_seconds, 1, 1e-9);
    assert_true(rates->tick_seconds <= REFERENCE_SECONDS * ROUNDING);
}

TEST(chosen_rates_are_stable_and_waste_no_substep) {
    int chosen = 0;
    for (int i = 0; i < 20000; i++) {
        Timing timing = random_timing();
        StableIntervals stable;
        Rates rates;
        if (!choose(&rates, &stable, timing))
            continue;
        assert_stable(&rates, stable, timing);
        assert_true(rates.substeps - 1 <= rates.tick_seconds / stable.substep);
        chosen++;
    }
    assert_true(chosen > 10000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chosen_rates_are_stable_and_waste_no_substep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
