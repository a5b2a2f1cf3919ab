#include "batch/sweep.h"

#include "batch/index.h"
#include "batch/sheet.h"
#include "batch/video.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>

static bool check_options(const SweepOptions *options, Report *report) {
    const Plan *plan = &options->plan;
    if (plan_run_count(plan) > MAX_RUNS)
        report_error(report, STATUS_BAD_INPUT,
                     "the sweep is past the limit of %d runs; vary fewer values", MAX_RUNS);
    for (int i = 0; i < plan->variation_count; i++) {
        for (int k = 0; k < i; k++) {
            if (strcasecmp(plan->variations[i].path, plan->variations[k].path) == 0)
                report_error(report, STATUS_BAD_INPUT,
                             "--vary names %s twice; give all its values in one list",
                             plan->variations[i].path);
        }
    }
    const char *video = options->run.video;
    if (video && strchr(video, '/'))
        report_error(report, STATUS_BAD_INPUT,
                     "--video: in a sweep each run's folder gets one, so give only a name, such as "
                     "video.mp4");
    else if (video)
        video_check(video, report);
    sheet_check(options, report);
    return report->errors == 0;
}

// Tells the listener of a run's messages, unless the same ones have been told already.
static void tell_once(const SweepOptions *options, int run, Report *own, Report *told) {
    if (strstr(told->text, own->text))
        return;
    bool has_room = told->length + own->length < sizeof told->text / 2;
    if (has_room) {
        report_append(told, own);
        options->listener(options->run.watcher_context, plan_describe(&options->plan, run).text,
                          own);
    }
}

bool sweep_validate(const SweepOptions *options, int64_t *total_steps, Report *report) {
    if (!check_options(options, report))
        return false;
    Report told = {0};
    Report own = {0};
    int count = plan_run_count(&options->plan);
    int invalid = 0;
    double steps = 0;
    double points = 0;
    for (int run = 0; run < count; run++) {
        report_clear(&own);
        World *world = plan_world(&options->plan, run, &own);
        if (world && run_check_length(world, &options->run, &own) &&
            sheet_check_times(options, world, &own)) {
            steps += (double)run_steps(world, &options->run);
            points += world->cloth.vertex_count;
        }
        invalid += own.errors > 0 || (options->run.strict && own.warnings > 0);
        world_destroy(world);
        tell_once(options, run, &own, &told);
    }
    *total_steps = (int64_t)fmin(steps, 1e18);
    if (invalid > 0)
        return report_error(report, STATUS_BAD_INPUT, "%d of the %d runs %s, so none was started",
                            invalid, count,
                            told.errors ? "cannot be run" : "have warnings, and --strict is on");
    return sheet_check_size(options, points, report);
}

typedef struct {
    const SweepOptions *options;
    int run_count;
    RunRecord *records;

    pthread_mutex_t lock; // guards the rest, and the calls to the watcher and the listener
    int next_run;
    int64_t steps;
    bool interrupted;
    Sheet *sheet;
} Sweep;

// One thread's run in progress.
typedef struct {
    Sweep *sweep;
    int64_t steps; // of it that the sweep has counted
} Runner;

static bool watch(void *context, int64_t steps) {
    Runner *runner = context;
    Sweep *sweep = runner->sweep;
    const RunOptions *options = &sweep->options->run;
    pthread_mutex_lock(&sweep->lock);
    sweep->steps += steps - runner->steps;
    runner->steps = steps;
    bool go_on = options->watcher(options->watcher_context, sweep->steps);
    sweep->interrupted |= !go_on;
    pthread_mutex_unlock(&sweep->lock);
    return go_on;
}

static void perform(Sweep *sweep, int run, const World *world, int threads, Report *report) {
    Arena arena = {0};
    Runner runner = {sweep, 0};
    RunOptions options = sweep->options->run;
    options.folder = index_run_folder(options.folder, run, &arena);
    if (options.video && options.folder)
        options.video = arena_format(&arena, "%s/%s", options.folder, options.video);
    options.machine.threads = threads;
    options.watcher = watch;
    options.watcher_context = &runner;
    if (arena.failed ||
        (sweep->sheet && !sheet_ask_for_poses(sweep->sheet, run, world, &options))) {
        report_no_memory(report);
    } else {
        RunResult result = run_world(world, &options, report);
        sweep->records[run] = (RunRecord){result.interrupted ? RUN_INTERRUPTED : RUN_COMPLETE,
                                          result.frames, result.steps};
        if (!result.interrupted)
            watch(&runner, run_steps(world, &options)); // however early it ended
    }
    arena_free(&arena);
}

static void runner_job(void *context, const Worker *worker) {
    Sweep *sweep = context;
    const SweepOptions *options = sweep->options;
    Range threads = team_share(worker, options->run.machine.threads);
    Report report = {0};
    pthread_mutex_lock(&sweep->lock);
    while (sweep->next_run < sweep->run_count && !sweep->interrupted) {
        int run = sweep->next_run++;
        pthread_mutex_unlock(&sweep->lock);
        report_clear(&report);
        World *world = plan_world(&options->plan, run, &report);
        if (world) {
            report_clear(&report); // validation has told of its warnings
            perform(sweep, run, world, threads.end - threads.begin, &report);
        }
        pthread_mutex_lock(&sweep->lock);
        if (report.errors)
            sweep->records[run].status = RUN_FAILED;
        if (sweep->sheet && sweep->records[run].status == RUN_COMPLETE)
            sheet_accept(sweep->sheet, run, world);
        world_destroy(world);
        if (report.length > 0)
            options->listener(options->run.watcher_context, plan_describe(&options->plan, run).text,
                              &report);
    }
    pthread_mutex_unlock(&sweep->lock);
}

SweepResult sweep_run(const SweepOptions *options, Report *report) {
    Arena arena = {0};
    int count = plan_run_count(&options->plan);
    Sweep sweep = {options, count, ARENA_NEW(&arena, RunRecord, count),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .sheet = options->sheet ? sheet_create(options) : NULL};
    SweepResult result = {.runs = count};
    Folder folder = {.descriptor = -1};
    if (arena.failed || (options->sheet && !sweep.sheet)) {
        report_no_memory(report);
    } else if (folder_open(&folder, options->run.folder, report) &&
               index_take_over(&folder, options, report) &&
               index_write(&folder, options, sweep.records, report)) {
        omp_set_max_active_levels(omp_get_active_level() +
                                  3); // runs, their carriers, and their teams
        Machine machine = options->run.machine;
        team_run(&machine, count, runner_job, &sweep);
        if (index_write(&folder, options, sweep.records, report) && sweep.sheet &&
            !sweep.interrupted)
            sheet_write(sweep.sheet, report);
        for (int run = 0; run < count; run++) {
            result.complete += sweep.records[run].status == RUN_COMPLETE;
            result.failed += sweep.records[run].status == RUN_FAILED;
        }
        result.interrupted = sweep.interrupted;
    }
    folder_close(&folder);
    sheet_destroy(sweep.sheet);
    arena_free(&arena);
    return result;
}
