// The thin-shell model of fabric: a woven membrane and bending on a triangle mesh, integrated
// explicitly. docs/fabric.md describes it.
#pragma once

#include "cloth/cloth.h"

extern const ClothModel SHELL_MODEL;
