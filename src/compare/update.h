// Replaces a golden run, or image, with the actual one.
#pragma once

#include "compare/compare.h"

// The golden run keeps no pictures if `hashes_only`, or if it kept only hashes before. Changes
// nothing unless the actual run is finished and whole.
bool update_golden(const Comparison *comparison, bool hashes_only, bool force, int threads,
                   Report *report);
