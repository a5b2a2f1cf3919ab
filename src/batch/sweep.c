#include "batch/sweep.h"

#include "batch/index.h"
#include "batch/sheet.h"
#include "batch/video.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>

enum { MAX_TOLD = 2000 }; // bytes of messages from validation

static bool check_options(const SweepOptions *options, Report *report) {
    const Plan *plan = &options->plan;
    if (plan_run_count(plan) > MAX_RUNS)
        report_error(report, STATUS_BAD_INPUT,
                     "the sweep is past the limit of %d runs; vary fewer values", MAX_RUNS);
    for (int i = 0; i < plan->variation_count; i++) {
        const char *path = plan->variations[i].path;
        size_t length = strlen(path);
        if (!scene_knows_path(path))
            report_error(
                report, STATUS_BAD_INPUT,
                "--vary: %s is not a scene key; `clothsim-batch schema --markdown` lists them",
                path);
        for (int k = 0; k < i; k++) {
            const char *earlier = plan->variations[k].path;
            if (strncasecmp(earlier, path, length) == 0 &&
                (!earlier[length] || earlier[length] == '.'))
                report_error(report, STATUS_BAD_INPUT,
                             "--vary sets %s twice, as the later %s replaces it", earlier, path);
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

// Tells the listener of those of a run's messages that it has not been told yet.
static void tell_once(const SweepOptions *options, int run, const Report *own, Report *told) {
    Report news = {0};
    for (const char *line = own->text; *line && told->length < MAX_TOLD;) {
        size_t length = strcspn(line, "\n") + 1;
        if (!memmem(told->text, told->length, line, length)) {
            memcpy(news.text + news.length, line, length);
            news.length += length;
        }
        line += length;
    }
    if (news.length == 0)
        return;
    report_append(told, &news);
    if (told->length >= MAX_TOLD)
        report_detail(&news, "(the messages of later runs are not shown)");
    options->listener(options->run.watcher_context, plan_describe(&options->plan, run).text, &news);
}

// The options of one run. Its paths are NULL if the arena has failed.
static RunOptions options_of(const SweepOptions *sweep, int run, Arena *arena) {
    RunOptions options = sweep->run;
    options.folder = index_run_folder(options.folder, run, arena);
    if (options.video && options.folder)
        options.video = arena_format(arena, "%s/%s", options.folder, options.video);
    return options;
}

static bool check_run(const SweepOptions *sweep, int run, const World *world, Report *report) {
    Arena arena = {0};
    RunOptions options = options_of(sweep, run, &arena);
    bool ok =
        (!arena.failed || report_no_memory(report)) && run_check_length(world, &options, report) &&
        sheet_check_times(sweep, world, report) && run_check_resumable(world, &options, report);
    arena_free(&arena);
    return ok;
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
        if (world && check_run(options, run, world, &own)) {
            steps += (double)run_steps(world, &options->run);
            points += world->cloth.vertex_count;
        }
        invalid += own.errors > 0 || (options->run.strict && own.warnings > 0);
        world_destroy(world);
        tell_once(options, run, &own, &told);
    }
    *total_steps = (int64_t)fmin(steps, 1e18);
    if (invalid > 0)
        return report_error(report, STATUS_BAD_INPUT,
                            "%d of the %d runs have %s, so none was started", invalid, count,
                            options->run.strict ? "errors or warnings" : "errors");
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

// Returns whether the simulation reached its end.
static bool perform(Sweep *sweep, int run, const World *world, int threads, Report *report) {
    Arena arena = {0};
    Runner runner = {sweep, 0};
    RunResult result = {0};
    RunOptions options = options_of(sweep->options, run, &arena);
    options.machine.threads = threads;
    options.watcher = watch;
    options.watcher_context = &runner;
    if (arena.failed ||
        (sweep->sheet && !sheet_ask_for_poses(sweep->sheet, run, world, &options))) {
        report_no_memory(report);
    } else {
        result = run_world(world, &options, report);
        sweep->records[run] = (RunRecord){result.interrupted ? RUN_INTERRUPTED : RUN_COMPLETE,
                                          result.frames, result.steps};
        if (!result.interrupted)
            watch(&runner, run_steps(world, &options)); // however early it ended
    }
    arena_free(&arena);
    return result.reached_end;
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
        bool simulated = false;
        if (world) {
            report_clear(&report); // validation has told of its warnings
            simulated = perform(sweep, run, world, threads.end - threads.begin, &report);
        }
        pthread_mutex_lock(&sweep->lock);
        if (report.errors)
            sweep->records[run].status = RUN_FAILED;
        if (sweep->sheet && simulated)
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
               index_replace_sweep(&folder, options, report) &&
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
