// Fabric: a thin shell with a woven membrane and bending, in SI units. docs/fabric.md has the
// model.
#pragma once

#include "cloth/cloth.h"

extern const ClothModel GRID_SHELL_MODEL; // for a grid, with a quad element in each cell
extern const ClothModel MESH_SHELL_MODEL; // for any mesh of triangles
