// A comparison's results: in words, as a page, and for CI servers.
#pragma once

#include "compare/compare.h"

// Such as "3 of 68 frames differ".
ShortString findings_summary(const Comparison *comparison);

// Of its file.
ShortString findings_frame_name(const Comparison *comparison, const Verdict *verdict);

// What is wrong with a frame that fails.
ShortString findings_describe(const Comparison *comparison, const Verdict *verdict);

// Writes text so that it stays text in HTML or XML, between tags or in quotes. What is not UTF-8 is
// left out.
void findings_escape(FILE *file, const char *text);

// Each writes a whole document, which has our signature. False if memory ran out.
bool findings_write_page(FILE *file, const Comparison *comparison);
bool findings_write_junit(FILE *file, const Comparison *comparison);
