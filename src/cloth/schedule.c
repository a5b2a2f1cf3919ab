#include "cloth/schedule.h"

enum {
    MAX_DEPTH = 24,      // passes in one sweep; its bands should fit in the last-level cache
    BANDS_PER_DEPTH = 4, // keeps the triangles small, as their bands move between cores
};

static void run_pass(Cloth *cloth, const BandPass *pass, int band) {
    if (pass->bands != ALL_BANDS && band % 2 != (int)pass->bands)
        return;
    pass->stages[0](cloth, band);
    if (pass->stages[1])
        pass->stages[1](cloth, band);
}

void schedule_run(Cloth *cloth, const BandPass *passes, int pass_count, int repeats,
                  const Worker *worker) {
    int band_count = cloth->band_count;
    int max = clamp_int(band_count / worker->count / BANDS_PER_DEPTH, 1, MAX_DEPTH);
    Range own = team_partition(worker, band_count);
    for (int first = 0; first < pass_count * repeats; first += max) {
        int depth = min_int(max, pass_count * repeats - first);
        for (int front = own.begin; front < own.end; front++) {
            for (int i = 0; i < depth && front - i >= own.begin + i; i++)
                run_pass(cloth, &passes[(first + i) % pass_count], front - i);
        }
        if (depth > 1)
            team_barrier(worker);
        for (int i = 1; i < depth; i++) {
            for (int band = own.begin - i; band < own.begin + i; band++)
                run_pass(cloth, &passes[(first + i) % pass_count],
                         (band + band_count) % band_count);
        }
        team_barrier(worker);
    }
}
