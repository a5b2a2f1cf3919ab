// Checks a sweep before any run starts.
#pragma once

#include "sweep/sweep_options.h"

// What validation learns about a sweep. It starts as all zeros.
typedef struct {
    int64_t steps;        // of a run, on average
    int points;           // of the largest run
    ShortString dressing; // what is done to clear some run's start; or empty
    ShortString slowness; // why some run will be slow; or empty
    Report told;          // messages about the scene that the listener has had
} SweepValidation;

// Checks the options, and loads every run of a small sweep that is not random, or a sample of the
// runs of any other.
bool sweep_validate(const SweepOptions *options, SweepValidation *validation, Report *report);

// Passes on those of a run's messages that the listener has not had yet.
void sweep_tell_once(const SweepOptions *options, int run, const Report *own,
                     SweepValidation *validation);
