#include "sweep/sweep.h"

#include "run/resume.h"
#include "run/run.h"
#include "sweep/contact_sheet.h"
#include "sweep/index.h"
#include "sweep/takeover.h"
#include "world/build.h"

#include <omp.h>
#include <pthread.h>

// A run gets a thread for this many points, so that fewer large runs are in memory at once.
enum { POINTS_PER_THREAD = 250000 };

// Returns the options of one run. Their paths are NULL if the arena has failed.
static RunOptions options_of(const SweepOptions *options, int run, Arena *arena) {
    RunOptions own = options->run;

    own.folder = sweep_run_folder(options, run, arena);
    if (own.video && own.folder)
        own.video = arena_format(arena, "%s/%s", own.folder, own.video);
    return own;
}

typedef struct {
    const SweepOptions *options;
    FramingPoints *framing_points; // shared by all runs; NULL if each random sample has its own

    pthread_mutex_t lock; // guards the rest, and the calls to the watcher and the listener
    SweepValidation *validation;
    int taken; // runs that have been started
    int64_t steps;
    SweepResult result;
    Sheet *sheet;
} Sweep;

// One thread's run in progress.
typedef struct {
    Sweep *sweep;
    int run;
    World *world;
    RunOptions options;
    int64_t counted; // steps that this run has added to the sweep's
    RunResult result;
    bool skipped;
    Report report;
} Runner;

// The caller holds the lock. Each run counts as an average one, so that the total is known in
// advance.
static bool count_progress(Runner *runner, double fraction) {
    Sweep *sweep = runner->sweep;
    const RunOptions *options = &sweep->options->run;
    int64_t steps = llround(fraction * (double)sweep->validation->steps);
    sweep->steps += steps - runner->counted;
    runner->counted = steps;
    sweep->result.interrupted |= !options->watcher(options->watcher_context, sweep->steps);
    return !sweep->result.interrupted;
}

static bool watch(void *context, int64_t steps) {
    Runner *runner = context;
    pthread_mutex_lock(&runner->sweep->lock);
    bool go_on = count_progress(
        runner, (double)steps / fmax((double)run_steps(runner->world, &runner->options), 1));
    pthread_mutex_unlock(&runner->sweep->lock);
    return go_on;
}

// Records that a run's scene could not be loaded. An earlier run in its folder stays as it is.
static void mark_failed(const RunOptions *options) {
    Report ignored = {0}; // the run's own error matters more
    Folder folder;
    if (folder_open(&folder, options->folder, &ignored) &&
        folder_check_free(&folder, MANIFEST_NAME, &ignored))
        manifest_write(&(Manifest){.status = RUN_FAILED}, (SceneRecord){0}, (MaskObjects){0},
                       &folder, &ignored);
    folder_close(&folder);
}

// Loads the run's world. Many runs may have the same warning, which is shown only once.
static bool load(Runner *runner) {
    Sweep *sweep = runner->sweep;
    Report *report = &runner->report;
    const Plan *plan = &sweep->options->plan;
    FramingPoints own;
    if (sweep->framing_points || plan_framing(plan, runner->run, &own, report))
        runner->world = plan_world(
            plan, runner->run,
            &(Framing){.motion = sweep->framing_points ? sweep->framing_points : &own}, report);
    if (runner->world)
        inputs_check_unchanged(runner->options.inputs, &runner->world->scene, report);
    if (runner->world && runner->options.strict && report->warnings > 0)
        report_strictly(report, STATUS_BAD_INPUT);
    if (report->errors) {
        mark_failed(&runner->options);
        return false;
    }
    pthread_mutex_lock(&sweep->lock);
    sweep_tell_once(sweep->options, runner->run, report, sweep->validation);
    pthread_mutex_unlock(&sweep->lock);
    report_clear(report);
    return true;
}

static void sew_and_run(Runner *runner) {
    if (run_sew(runner->world, &runner->options, &runner->result, &runner->report))
        runner->result = run_world(runner->world, &runner->options, &runner->report);
    else if (!runner->result.interrupted)
        mark_failed(&runner->options);
}

static void load_and_run(Runner *runner) {
    Sheet *sheet = runner->sweep->sheet;
    if (!load(runner))
        return;
    runner->skipped = !sheet && resume_is_needless(runner->world, &runner->options);
    if (sheet && !sheet_ask_for_poses(sheet, runner->run, runner->world, &runner->options))
        report_no_memory(&runner->report);
    else if (!runner->skipped)
        sew_and_run(runner);
}

// Adds a finished run to the sweep's result. The caller holds the lock.
static void record_result(Runner *runner) {
    Sweep *sweep = runner->sweep;
    const SweepOptions *options = sweep->options;
    bool failed = runner->report.errors > 0;
    bool busy = runner->result.busy && options->shard.count > 0;
    sweep->result.complete += !failed && !runner->result.interrupted;
    sweep->result.failed += failed && !busy;
    sweep->result.skipped += runner->skipped;
    sweep->result.busy += busy;
    sweep->result.not_at_rest +=
        options->run.until_rest && runner->result.reached_end && !runner->result.at_rest;
    if (sweep->sheet && runner->result.reached_end)
        sheet_accept(sweep->sheet, runner->run, runner->world);
    if (runner->report.length > 0 && !busy)
        options->listener(options->run.watcher_context,
                          plan_describe(&options->plan, runner->run).text, &runner->report);
    if (!runner->result.interrupted)
        count_progress(runner, 1); // however early it ended
}

static void runner_job(void *context, const Worker *worker) {
    Sweep *sweep = context;
    Range threads = team_partition(worker, sweep->options->run.exec.threads);
    pthread_mutex_lock(&sweep->lock);
    while (sweep->taken < sweep->result.runs && !sweep->result.interrupted) {
        Runner runner = {.sweep = sweep, .run = sweep_own_run(sweep->options, sweep->taken++)};
        pthread_mutex_unlock(&sweep->lock);
        Arena arena = {0};
        runner.options = options_of(sweep->options, runner.run, &arena);
        runner.options.exec.threads = threads.end - threads.begin;
        runner.options.watcher = watch;
        runner.options.watcher_context = &runner;
        if (arena.failed)
            report_no_memory(&runner.report);
        else
            load_and_run(&runner);
        arena_free(&arena);
        pthread_mutex_lock(&sweep->lock);
        record_result(&runner);
        world_destroy(runner.world);
    }
    pthread_mutex_unlock(&sweep->lock);
}

static void run_all(Sweep *sweep, const Folder *folder, Report *report) {
    const SweepOptions *options = sweep->options;
    if ((sweep->framing_points &&
         !plan_framing(&options->plan, 0, sweep->framing_points, report)) ||
        !index_begin(folder, options, report))
        return;
    omp_set_max_active_levels(omp_get_active_level() + 3); // runs, frame workers, and their teams
    ExecContext exec = options->run.exec;
    int runners = exec.threads / ceil_div(sweep->validation->points, POINTS_PER_THREAD);
    team_run(&exec, min_int(runners, sweep->result.runs), runner_job, sweep);
    if (index_end(folder, options, report) && sweep->sheet && !sweep->result.interrupted)
        sheet_write(sweep->sheet, sweep->framing_points, report);
}

SweepResult sweep_run(const SweepOptions *given, SweepValidation *validation, Report *report) {
    // The options are copied, because a sweep that continues an earlier one takes some settings
    // from it.
    SweepOptions options = *given;
    SceneSource source = *given->plan.source;
    Origin origin;
    options.plan.source = &source;
    options.run.origin = &origin;
    FramingPoints framing_points;
    Sweep sweep = {&options,
                   plan_is_random(&options.plan) ? NULL : &framing_points,
                   PTHREAD_MUTEX_INITIALIZER,
                   validation,
                   .result.runs = sweep_own_count(given),
                   .sheet = given->sheet ? sheet_create(&options) : NULL};
    Folder folder = {.descriptor = -1};
    if (given->sheet && !sweep.sheet)
        report_no_memory(report);
    else if (takeover_open_folder(&folder, &options, &source, &origin, &sweep.result.replaced,
                                  report))
        run_all(&sweep, &folder, report);
    folder_close(&folder);
    sheet_destroy(sweep.sheet);
    return sweep.result;
}
