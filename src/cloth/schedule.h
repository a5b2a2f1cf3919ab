// Runs stages over all bands, in an order that keeps them in cache and threads apart.
//
// The result is that of finishing each stage everywhere before the next begins. But a stage on one
// band needs the stage before only on that band and its two neighbours. So a worker sweeps its
// bands once, with each later stage a band behind (/), and stays a band further from its ends each
// time. After one barrier it fills in the triangle (*) that is left around its first band:
//
//   stage 2   * * / / / / * * * * / / / / * *
//   stage 1   * / / / / / / * * / / / / / / *
//   stage 0   / / / / / / / / / / / / / / / /
//             worker 0        worker 1
#pragma once

#include "cloth/cloth.h"

// A band is a run of a cloth's slots that fits in the first-level cache.
typedef void BandStage(Cloth *cloth, int band);

// A stage on springs or triangles reaches into the band before, so it runs on the even bands and
// then the odd.
typedef enum { EVEN_BANDS, ODD_BANDS, ALL_BANDS } Bands;

typedef struct {
    Bands bands;
    BandStage *stages[2]; // the second may be NULL
} BandPass;

#define BAND_STAGE(name) ISA_PICK(name, isa)

// For the whole team: runs the list of passes `repeats` times, and ends with a barrier.
void schedule_run(Cloth *cloth, const BandPass *passes, int pass_count, int repeats,
                  const Worker *worker);
