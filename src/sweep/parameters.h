// The values that a sweep gives one key.
#pragma once

#include "base/arena.h"
#include "base/short_string.h"

enum { MAX_COMPONENTS = 3 };

typedef struct {
    const char *text; // as it was given
    const char *path;
    bool random;

    const char **values;
    int value_count;

    double low[MAX_COMPONENTS], high[MAX_COMPONENTS];
    int components; // of its range; 0 if it has none
    bool logarithmic, whole;
} SweepParameter;

// Reads PATH=V1,V2,... A comma inside brackets or double quotes belongs to its value. A random one
// may also be PATH=LO:HI or PATH=log:LO:HI, of numbers or of lists of them. It keeps the text.
bool parameter_parse(SweepParameter *parameter, const char *text, bool random, Arena *arena,
                     Report *report);

// A random one's value, which depends on nothing else. It may be in `room`.
const char *parameter_draw(const SweepParameter *parameter, uint64_t seed, int sample,
                           ShortString *room);

static inline const char *parameter_option(const SweepParameter *parameter) {
    return parameter->random ? "random" : "vary";
}
