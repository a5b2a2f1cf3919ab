// A comparison's results in words.
#pragma once

#include "compare/compare.h"

// Sums up the comparison in one line, such as "3 of 68 frames differ".
ShortString summary_headline(const Comparison *comparison);

// Names a frame by its picture's file, or as "frame 3" if neither run has pictures.
ShortString summary_frame_name(const Comparison *comparison, const Verdict *verdict);

// Describes what is wrong with a frame that fails.
ShortString summary_describe_frame(const Comparison *comparison, const Verdict *verdict);
