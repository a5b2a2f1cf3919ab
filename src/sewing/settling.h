// Lets sewn garments come to rest.
#pragma once

#include "sewing/rounds.h"

// Settles garments together, from their starts, and makes the result their starts. They must all be
// worn, or else there must be one, which then has no weight. `still` is the scene with nothing
// moving. Returns false if that fails or is stopped.
bool settling_run(Sewing *sewing, Garment *const *garments, int count, const SimDef *still);
