#include "base/team.h"

#include "base/cpu.h"
#include "base/vec.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

// OpenMP's own barrier spins for milliseconds, which wastes a core when the thread that it waits
// for has lost its own to another job. This barrier spins briefly and then sleeps.
struct Barrier {
    atomic_int arrived;
    atomic_int sleepers;
    atomic_uint round;
    atomic_int sums[2]; // of even and odd rounds
    pthread_mutex_t lock;
    pthread_cond_t opened;
};

static const double SPIN_SECONDS = 20e-6; // about what sleeping and waking cost

// A job shorter than this many seconds says nothing about free cores, as starting threads dominates
// it.
static const double SHORTEST_TRIAL = 1e-3;
// A team that got less than this fraction of a core for each thread is sharing its cores.
static const double CROWDED_FRACTION = 0.65;
// The back-off lasts this many times as long as the crowded job, and then all threads are tried
// again.
static const double BACKOFF_FACTOR = 12;

static bool spin_until_open(struct Barrier *barrier, unsigned round) {
    double deadline = cpu_wall_time() + SPIN_SECONDS;
    while (atomic_load(&barrier->round) == round) {
        if (cpu_wall_time() > deadline)
            return false;
    }
    return true;
}

int team_sum(const Worker *worker, int value) {
    if (worker->count == 1)
        return value;
    struct Barrier *barrier = worker->barrier;
    unsigned round = atomic_load(&barrier->round);
    if (value != 0)
        atomic_fetch_add(&barrier->sums[round % 2], value);
    if (atomic_fetch_add(&barrier->arrived, 1) == worker->count - 1) {
        atomic_store(&barrier->sums[(round + 1) % 2], 0);
        atomic_store(&barrier->arrived, 0);
        atomic_store(&barrier->round, round + 1);
        if (atomic_load(&barrier->sleepers) > 0) {
            pthread_mutex_lock(&barrier->lock);
            pthread_cond_broadcast(&barrier->opened);
            pthread_mutex_unlock(&barrier->lock);
        }
    } else if (!spin_until_open(barrier, round)) {
        pthread_mutex_lock(&barrier->lock);
        atomic_fetch_add(&barrier->sleepers, 1);
        while (atomic_load(&barrier->round) == round)
            pthread_cond_wait(&barrier->opened, &barrier->lock);
        atomic_fetch_sub(&barrier->sleepers, 1);
        pthread_mutex_unlock(&barrier->lock);
    }
    return atomic_load(&barrier->sums[round % 2]);
}

void team_barrier(const Worker *worker) { team_sum(worker, 0); }

// The CPUs of all of OpenMP's places, once team_ignore_binding has found that it binds threads.
static cpu_set_t unbound_cpus;
static bool unbinds;

void team_ignore_binding(void) {
    for (int place = 0; place < omp_get_num_places(); place++) {
        int cpus[CPU_SETSIZE];
        int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            return;
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < count; i++)
            CPU_SET((size_t)cpus[i], &unbound_cpus);
    }
    unbinds = omp_get_proc_bind() != omp_proc_bind_false &&
              sched_setaffinity(0, sizeof unbound_cpus, &unbound_cpus) == 0;
}

// A forked child has none of its parent's pool of threads, and libgomp would wait for them for
// ever. So the pool is ended before each fork, and the next team starts a new one.
static void end_thread_pool(void) { omp_pause_resource_all(omp_pause_soft); }
static void prepare_for_forks(void) { pthread_atfork(end_thread_pool, NULL, NULL); }

// Returns the CPU seconds that the job took.
static double work(TeamJob *job, void *context, Worker worker) {
    if (unbinds)
        sched_setaffinity(0, sizeof unbound_cpus, &unbound_cpus);
    double start = cpu_thread_time();
    FloatMode mode = cpu_set_float_mode();
    job(context, &worker);
    cpu_restore_float_mode(mode);
    team_barrier(&worker); // so that nobody waits long in OpenMP's closing barrier
    return cpu_thread_time() - start;
}

void team_run(ExecContext *exec, int useful_threads, TeamJob *job, void *context) {
    int threads = min_int(exec->threads, useful_threads);
    if (threads <= 1) {
        exec->cpu_seconds += work(job, context, (Worker){.count = 1});
        return;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_forks);
    struct Barrier barrier = {.lock = PTHREAD_MUTEX_INITIALIZER,
                              .opened = PTHREAD_COND_INITIALIZER};
    double seconds = 0;
#pragma omp parallel num_threads(threads) reduction(+ : seconds)
    seconds += work(job, context, (Worker){omp_get_thread_num(), omp_get_num_threads(), &barrier});
    exec->cpu_seconds += seconds;
}

void team_run_adaptive(ThreadBackoff *backoff, ExecContext *exec, int useful_threads, TeamJob *job,
                       void *context) {
    double start = cpu_wall_time();
    double cpu_start = exec->cpu_seconds;
    int threads =
        min_int(exec->threads, start < backoff->until ? backoff->threads : useful_threads);
    team_run(exec, threads, job, context);
    double elapsed = cpu_wall_time() - start;
    double cores = (exec->cpu_seconds - cpu_start) / elapsed;
    if (threads > 1 && elapsed > SHORTEST_TRIAL && cores < CROWDED_FRACTION * threads)
        *backoff =
            (ThreadBackoff){max_int(1, (int)(cores + 0.5)), start + BACKOFF_FACTOR * elapsed};
}

Range team_partition(const Worker *worker, int count) {
    int64_t total = count;
    return (Range){(int)(total * worker->index / worker->count),
                   (int)(total * (worker->index + 1) / worker->count)};
}
