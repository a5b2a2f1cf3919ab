#include "base/cpu.h"

#include "base/vec.h"

#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Reads the first two numbers in a file. Missing ones, and words such as "max", read as 0.
static void read_numbers(const char *folder, const char *name, double numbers[2]) {
    char path[2 * PATH_MAX];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest = NULL;
    numbers[0] = (double)strtoll(line, &rest, 10);
    numbers[1] = (double)strtoll(rest, NULL, 10);
}

static double folder_quota(const char *folder) {
    double allowed[2];
    double period[2];
    read_numbers(folder, "cpu.max", allowed); // cgroup v2
    if (allowed[0] > 0 && allowed[1] > 0)
        return allowed[0] / allowed[1];
    read_numbers(folder, "cpu.cfs_quota_us", allowed); // cgroup v1
    read_numbers(folder, "cpu.cfs_period_us", period);
    return allowed[0] > 0 && period[0] > 0 ? allowed[0] / period[0] : MAX_THREADS;
}

int cpu_quota(const char *root, const char *group) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s/", root, group);
    double cores = MAX_THREADS;
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = '\0';
        cores = fmin(cores, folder_quota(folder));
    }
    return (int)ceil(cores);
}

static int container_quota(void) {
    int cores = MAX_THREADS;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return cores;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) { // id:controllers:group
        line[strcspn(line, "\n")] = '\0';
        const char *group = strchr(line, '/');
        if (group && strstr(line, "::"))
            cores = min_int(cores, cpu_quota("/sys/fs/cgroup", group));
        else if (group && (strstr(line, "cpu,") || strstr(line, "cpu:")))
            cores = min_int(cores, cpu_quota("/sys/fs/cgroup/cpu", group));
    }
    fclose(file);
    return cores;
}

int cpu_default_threads(void) {
    return min_int(omp_get_max_threads(),
                   getenv("OMP_NUM_THREADS") ? MAX_THREADS : container_quota());
}

#if defined(__x86_64__)

#include <xmmintrin.h>
static const FloatMode OUR_MODE = 0x9fc0; // MXCSR: flush results and inputs; no traps
static FloatMode float_mode(void) { return _mm_getcsr(); }
void cpu_restore_float_mode(FloatMode mode) { _mm_setcsr((unsigned)mode); }

#else

static const FloatMode OUR_MODE = 1 << 24; // FPCR: flush; no traps
static FloatMode float_mode(void) {
    FloatMode mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
void cpu_restore_float_mode(FloatMode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }

#endif

FloatMode cpu_set_float_mode(void) {
    FloatMode before = float_mode();
    cpu_restore_float_mode(OUR_MODE);
    return before;
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double cpu_wall_time(void) { return seconds_on(CLOCK_MONOTONIC); }
double cpu_thread_time(void) { return seconds_on(CLOCK_THREAD_CPUTIME_ID); }
