// A comparison as JUnit XML, for CI servers: one test for each frame, and one for each run that
// fails as a whole.
#pragma once

#include "compare/compare.h"

// Writes the whole document, with the SIGNATURE of store/seal.h. Returns false if memory ran out.
bool junit_write(FILE *file, const Comparison *comparison);
