// Reads sewing patterns in GarmentCode's JSON, and in its forerunner of 2021.
#pragma once

#include "formats/model.h"

enum { MAX_PATTERN_BYTES = 16 << 20 };

static inline bool pattern_is_named(const char *path) { return path_ends_with(path, ".json"); }

// Makes a model of the panels, with triangles of about this size. Each panel is a part, in the
// file's order, and so is each one's label. Messages start with `name`.
bool garment_code_parse(Model *model, Bytes text, double edge_length, const char *name,
                        Arena *arena, Report *report);
