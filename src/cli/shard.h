// The value of --shard.
#pragma once

#include "sweep/sweep_options.h"

// Reads I/N, or `slurm`.
bool shard_parse(const char *text, Shard *shard, Report *report);

// Returns how many CPUs Slurm gave this task, though it may not be bound to them; or MAX_THREADS.
int shard_cpus(void);
