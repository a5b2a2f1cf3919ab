// Compares a run, or an image, with a golden one.
#pragma once

#include "compare/pixels.h"
#include "compare/run_reader.h"

typedef enum {
    FRAME_MATCHES,
    FRAME_MISSING,
    FRAME_EXTRA,
    FRAME_NO_GOLDEN, // its picture, which the golden records list
    FRAME_UNREADABLE,
    FRAME_RESIZED,
    FRAME_OTHER_PIXELS,
    FRAME_OTHER_HASH,     // of its pixels, which are not kept on both sides
    FRAME_OTHER_GEOMETRY, // and there are no pixels to judge by
    FRAME_OTHER_PASSES,   // and all else is the same
} Outcome;

typedef struct {
    int width, height;
} Size;

typedef struct {
    int frame;
    Outcome outcome;
    const RunReader *unreadable;
    Size golden_size, actual_size;
    PixelDifference difference;
    unsigned changed_passes, missing_passes; // sets
} Verdict;

enum { MAX_NOTES = 3 };

// It holds pointers to itself, so do not copy it.
typedef struct {
    Arena arena;
    RunReader golden, actual;
    Allowance allowance;
    bool by_golden_hashes;
    Verdict *verdicts; // for each frame that either side has, in order
    int frame_count;
    int failed_count;
    ShortString notes[MAX_NOTES]; // what may explain a failure, and is none itself
    int note_count;
} Comparison;

typedef struct {
    const char *golden, *actual;
    bool golden_may_be_missing;
    bool by_golden_hashes; // as if it had no pictures or passes
    Allowance allowance;
    int threads;
} CompareOptions;

// Fails only if it cannot compare. Free the comparison afterwards, whatever the result.
bool compare_runs(Comparison *comparison, const CompareOptions *options, Report *report);
void compare_free(Comparison *comparison);

bool compare_succeeds(const Comparison *comparison);
