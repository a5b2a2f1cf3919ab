// Runs one function on a team of OpenMP threads, all in the same floating-point mode.
#pragma once

#include "base/isa.h"

// The hardware that a call may use, and what it has used. Neither choice changes any result.
typedef struct {
    Isa isa;
    int threads;
    double cpu_seconds; // each team adds the time of all its threads
} ExecContext;

// One thread's place in its team.
typedef struct {
    int index;
    int count;
    struct Barrier *barrier;
} Worker;

typedef struct {
    int begin, end;
} Range;

typedef void TeamJob(void *context, const Worker *worker);

// Lets every thread run on any of OpenMP's places. Under OMP_PROC_BIND each process would bind its
// threads to the first places, so jobs that share a machine would crowd onto the same CPUs.
// A program calls this once, before any team. The library leaves the choice to its host.
void team_ignore_binding(void);

// Runs the job on at least one thread, and at most on `useful_threads` or `exec->threads`.
void team_run(ExecContext *exec, int useful_threads, TeamJob *job, void *context);

// What a series of teams has measured of the free cores. It starts as all zeros.
typedef struct {
    int threads;  // the limit while backing off
    double until; // s of wall time at which the back-off ends
} ThreadBackoff;

// Like team_run, for a job that is repeated and has many barriers. Such a job is very slow when its
// threads must share cores. So once a team has had fewer cores than threads, the next teams use
// only that many threads for a while.
void team_run_adaptive(ThreadBackoff *backoff, ExecContext *exec, int useful_threads, TeamJob *job,
                       void *context);

// Returns once the whole team has called it.
void team_barrier(const Worker *worker);

// A barrier that also gives every worker the sum of their values.
int team_sum(const Worker *worker, int value);

// Returns this worker's part of `count` items. The parts are contiguous, and in the workers' order.
Range team_partition(const Worker *worker, int count);
