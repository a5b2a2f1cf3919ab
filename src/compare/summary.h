// A comparison's results: in words, as a page, and for CI servers.
#pragma once

#include "compare/compare.h"

// Such as "3 of 68 frames differ".
ShortString summary_headline(const Comparison *comparison);

// Of its file.
ShortString summary_frame_name(const Comparison *comparison, const Verdict *verdict);

// What is wrong with a frame that fails.
ShortString summary_describe_frame(const Comparison *comparison, const Verdict *verdict);
