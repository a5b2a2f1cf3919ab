// The sweep command.
#include "batch/sweep.h"
#include "cli/commands.h"
#include "cli/progress.h"

enum { EXIT_RUNS_FAILED = 1 };

static void tell(void *progress, const char *run, Report *report) {
    progress_hide(progress);
    show_report(report, run);
}

static void print_summary(const Options *options, const SweepOptions *sweep, SweepResult result,
                          double seconds) {
    if (!options->quiet) {
        fprintf(stderr, "Completed %d of %d run%s in %s in %.2f s", result.complete, result.runs,
                plural(result.runs), sweep->run.folder, seconds);
        if (result.failed > 0)
            fprintf(stderr, "; %d failed", result.failed);
        if (sweep->sheet && !result.interrupted)
            fprintf(stderr, "; the sheet is %s", sweep->sheet);
        fputs(result.interrupted ? "; interrupted\n" : "\n", stderr);
    }
    if (options->json) {
        JsonWriter json = {.file = stdout};
        json_open_flat(&json, '{');
        json_number(json_key(&json, "runs"), result.runs);
        json_number(json_key(&json, "complete"), result.complete);
        json_number(json_key(&json, "failed"), result.failed);
        json_close(&json, '}');
    }
}

static int sweep_and_tell(const Options *options, const SceneSource *source) {
    Progress progress = {0};
    SweepOptions sweep = {{source, options->variations, options->variation_count},
                          options->run,
                          tell,
                          options->sheet,
                          options->times,
                          options->time_count};
    sweep.run.watcher = progress_watch;
    sweep.run.watcher_context = &progress;
    Report report = {0};
    int64_t steps = 0;
    if (!sweep_validate(&sweep, &steps, &report))
        return show_report(&report, NULL);
    progress = progress_start("steps", steps, options->quiet);
    SweepResult result = sweep_run(&sweep, &report);
    double seconds = progress_end(&progress);
    if (report.errors)
        return show_report(&report, NULL);
    print_summary(options, &sweep, result, seconds);
    return result.interrupted ? 128 + progress_signal()
           : result.failed    ? EXIT_RUNS_FAILED
                              : STATUS_OK;
}

int command_sweep(const Options *options) {
    if (options->operand_count != 1)
        return refuse_usage("sweep takes one scene file, and each --vary one list with no spaces; "
                            "see clothsim-batch sweep --help");
    SceneSource source = {0};
    int exit_code = load_source(options->operands[0], options, &source);
    if (exit_code == STATUS_OK)
        exit_code = sweep_and_tell(options, &source);
    source_free(&source);
    return exit_code;
}
