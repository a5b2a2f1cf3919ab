// The processor as this process sees it: how many cores, how they round, and their clocks.
#pragma once

#include <stdint.h>

enum { MAX_THREADS = 1024 };

// Returns OMP_NUM_THREADS if it is set, or else the cores that affinity and a container's quota
// allow.
int cpu_default_threads(void);

// A control group's CPU quota in whole cores, rounded up, or MAX_THREADS if it has none.
// `root` is where groups are mounted, and `group` a path under it; its parents' quotas count too.
int cpu_quota(const char *root, const char *group);

typedef uint64_t FloatMode;

// Makes this thread round to nearest and flush denormals, which are slow, to zero.
// Returns the mode to restore.
FloatMode cpu_set_float_mode(void);
void cpu_restore_float_mode(FloatMode mode);

// These clocks give seconds from an arbitrary start.
double cpu_wall_time(void);
double cpu_thread_time(void);
