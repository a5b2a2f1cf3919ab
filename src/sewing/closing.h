// Draws a garment's seams shut, with no weight and no friction, and welds them.
#pragma once

#include "sewing/rounds.h"

// Gives the garment's cloth its sewn positions. `still` is the scene with nothing moving. The
// garments before this one are sewn already, and it goes over them. Returns false if that fails or
// is stopped.
bool closing_run(Sewing *sewing, Garment *garment, const Garment *first, const SimDef *still);
