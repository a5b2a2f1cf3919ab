// Joins the panels of a garment whose seams are drawn shut.
#pragma once

#include "base/array.h"
#include "sewing/rounds.h"
#include "sim/internal.h"

// Puts each vertex of the garment's cloth at the mean of the panels' corners that it joins.
// `counts` is scratch, by vertex.
void welding_join(const Garment *garment, const Cloth *panels, int32_t *counts);

// Lists places where the welded cloth crosses itself, and cannot work itself free. `obstacles`
// has the colliders. Returns false if that fails or is stopped.
typedef Array(Vec3) Places;
bool welding_find_tangles(const Sewing *sewing, Garment *garment, const SimDef *obstacles,
                          Places *tangles);
