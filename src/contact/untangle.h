// Lets surfaces that intersect work free, by intersection contour minimisation (Volino and
// Magnenat-Thalmann 2006). A gentle push shortens the line along which two surfaces cross.
#pragma once

#include "contact/constraints.h"

// Replaces the list with a constraint for each edge that is through a triangle at the mesh's
// `start`. `gradients` is scratch, with room for every point.
void untangle_find_constraints(ConstraintList *list, const IntersectionArray *intersections,
                               const Surfaces *surfaces, Float4 *gradients);
