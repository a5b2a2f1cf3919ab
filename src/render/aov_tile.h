// Computes the passes of one tile from its visibility buffer.
#pragma once

#include "render/pass_images.h"
#include "render/raster.h"

typedef struct {
    const Raster *raster;
    const ClipPoint *earlier; // by vertex; NULL if there is no flow
    Vec3 eye;
    Passes passes;
} AovContext;

typedef void AovTile(const AovContext *aov, const Tile *tile);
ISA_DECLARE(AovTile, aov_tile);
