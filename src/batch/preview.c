// Checks a sweep before any run starts.
#include "base/maths.h"
#include "batch/resume.h"
#include "batch/sheet.h"
#include "batch/video.h"

enum {
    MAX_TOLD = 2000,    // bytes of messages
    SMALL_SWEEP = 1024, // runs
    SPOT_CHECKS = 32,
};

static bool check_options(const SweepOptions *options, Report *report) {
    plan_check(&options->plan, report);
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

void sweep_tell_once(const SweepOptions *options, int run, const Report *own, Preview *preview) {
    Report *told = &preview->told;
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

static bool check_world(const SweepOptions *options, const World *world, Report *report) {
    return run_check_limits(world, &options->run, report) &&
           sheet_check_times(options, world, report) &&
           !(options->run.strict && report->warnings > 0);
}

// A shard leaves this to each run, as other shards may be writing.
static bool check_resumable(const SweepOptions *sweep, int run, const World *world,
                            Report *report) {
    Arena arena = {0};
    RunOptions options = sweep_run_options(sweep, run, &arena);
    bool ok = (!arena.failed || report_no_memory(report)) &&
              (sweep->shard.count > 0 || resume_look(world, &options, &(bool){false}, report));
    arena_free(&arena);
    return ok;
}

bool sweep_preview(const SweepOptions *options, Preview *preview, Report *report) {
    if (!check_options(options, report))
        return false;
    bool random = plan_is_random(&options->plan);
    int count = plan_run_count(&options->plan);
    int checks =
        count <= (random && !options->sheet ? SPOT_CHECKS : SMALL_SWEEP) ? count : SPOT_CHECKS;
    int invalid = 0;
    int unresumable = 0;
    double steps = 0;
    double points = 0;
    Report own;
    for (int i = 0; i < checks; i++) {
        int run = checks == count || i == 0 ? i : (int)(maths_random(0, (uint64_t)i) * count);
        report_clear(&own);
        World *world = plan_world(&options->plan, run, &own);
        if (world && check_world(options, world, &own)) {
            unresumable += !check_resumable(options, run, world, &own);
            steps += (double)run_steps(world, &options->run);
            points += world->cloth.vertex_count;
            preview->points = max_int(preview->points, world->cloth.vertex_count);
        } else {
            invalid++;
        }
        world_destroy(world);
        sweep_tell_once(options, run, &own, preview);
        if (report_lacks_memory(&own))
            return report_no_memory(report);
    }
    // A random sweep may well have some bad samples, and they fail alone.
    if (unresumable > 0 || (random ? invalid == checks : invalid > 0))
        return report_error(
            report, STATUS_BAD_INPUT, "%d of the %d runs %shave %s, so none was started",
            invalid + unresumable, checks, checks < count ? "that were checked " : "",
            options->run.strict ? "errors or warnings" : "errors");
    preview->steps = (int64_t)fmin(steps / (checks - invalid), 1e11);
    return sheet_check_size(options, points, report);
}
