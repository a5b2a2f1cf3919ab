// Shows how far a job is on stderr: a bar on a terminal, and a line now and then in a log.
// It also watches for the signals that interrupt the job.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *unit; // plural
    int64_t total;
    int64_t first; // what was done before this process started, or -1 until that is known
    bool quiet;
    bool terminal;
    bool bar_shown;
    double started, next_update; // s
} Progress;

// From here on, STOP_SIGNALS ask the job to stop. A second SIGINT ends the process.
Progress progress_start(const char *unit, int64_t total, bool quiet);

// A RunWatcher: returns false once the job should stop.
bool progress_watch(void *context, int64_t done);

// Clears the bar, so that a message can take its place.
void progress_hide(Progress *progress);

// Clears the bar, and returns the seconds since the start.
double progress_end(Progress *progress);

// Returns the signal that arrived, or 0.
int progress_signal(void);
