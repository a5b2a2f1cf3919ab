// The value of --shard.
#pragma once

#include "sweep/sweep_options.h"

// Reads I/N, or `slurm`.
bool shard_parse(const char *text, Shard *shard, Report *report);

// The CPUs that Slurm gave this task, which it may not be bound to; or MAX_THREADS.
int shard_cpus(void);
