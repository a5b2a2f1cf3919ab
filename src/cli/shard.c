#include "cli/shard.h"

#include "base/cpu.h"

#include <stdlib.h>
#include <strings.h>

// Returns the whole number that the text starts with if `ending` follows it, and otherwise -1.
static int read_number(const char *text, char ending) {
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number <= INT32_MAX / 2 && end != text && *end == ending ? (int)number
                                                                                   : -1;
}

static int variable(const char *name) { return read_number(getenv(name), '\0'); }

static bool ask_slurm(Shard *shard, Report *report) {
    int task = variable("SLURM_ARRAY_TASK_ID");
    int first = variable("SLURM_ARRAY_TASK_MIN");
    int last = variable("SLURM_ARRAY_TASK_MAX");
    int count = variable("SLURM_ARRAY_TASK_COUNT");
    if (first < 0 || task < first || last < task || count < 1)
        return report_error(report, STATUS_BAD_INPUT,
                            "--shard slurm: the SLURM_ARRAY_TASK variables describe no job array; "
                            "use sbatch --array=0-3, or --shard I/N");
    int step = max_int(variable("SLURM_ARRAY_TASK_STEP"), 1);
    *shard = (Shard){(task - first) / step, count};
    return ((task - first) % step == 0 && last - first == (int64_t)step * (count - 1)) ||
           report_error(
               report, STATUS_BAD_INPUT,
               "--shard slurm: the array's %d tasks, from %d to %d, are not evenly spaced; "
               "use one range, or --shard $SLURM_ARRAY_TASK_ID/N",
               count, first, last);
}

int shard_cpus(void) {
    int cpus = variable("SLURM_CPUS_PER_TASK");
    cpus = cpus > 0 ? cpus : variable("SLURM_CPUS_ON_NODE");
    return cpus > 0 ? cpus : MAX_THREADS;
}

bool shard_parse(const char *text, Shard *shard, Report *report) {
    if (strcasecmp(text, "slurm") == 0)
        return ask_slurm(shard, report);
    shard->index = read_number(text, '/');
    shard->count = shard->index < 0 ? 0 : read_number(strchr(text, '/') + 1, '\0');
    return (shard->index >= 0 && shard->index < shard->count) ||
           report_error(report, STATUS_BAD_INPUT,
                        "--shard: found \"%s\"; expected slurm, or I/N with I from 0 to N-1", text);
}
