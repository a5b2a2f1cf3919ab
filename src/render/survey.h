// Turns what a tile sees into passes.
#pragma once

#include "render/passes.h"
#include "render/raster.h"

typedef struct {
    const Raster *raster;
    const ClipPoint *earlier; // by vertex; NULL if there is no flow
    Vec3 eye;
    Passes passes;
} Survey;

typedef void SurveyTile(const Survey *survey, const Tile *tile);
ISA_DECLARE(SurveyTile, survey_tile);
