// The course's mass-spring model: a grid of points joined by structural, shearing and bending
// springs, with Verlet integration and Provot's (1995) strain limit. docs/model.md describes it.
#pragma once

#include "cloth/cloth.h"

extern const ClothModel SPRINGS_MODEL;
