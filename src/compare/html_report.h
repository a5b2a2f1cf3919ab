// The HTML page that shows how the frames of a comparison differ.
#pragma once

#include "compare/compare.h"

// Writes the whole document, with the SIGNATURE of store/seal.h. Returns false if memory ran out.
bool html_report_write(FILE *file, const Comparison *comparison);
