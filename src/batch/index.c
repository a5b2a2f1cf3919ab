#include "batch/index.h"

#include "batch/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INDEX_NAME "index.csv"
#define SWEEP_NAME "sweep.json"

const char *index_run_folder(const char *sweep_folder, int run, Arena *arena) {
    return arena_format(arena, "%s%s%05d", sweep_folder, path_separator(sweep_folder), run);
}

// A folder that holds anything else stays.
static bool remove_run(const Folder *sweep, int run, Report *report) {
    Arena arena = {0};
    const char *path = index_run_folder(sweep->path, run, &arena);
    bool ok = path || report_no_memory(report);
    if (path && access(path, F_OK) == 0) {
        Folder folder;
        ok = folder_open(&folder, path, report) && manifest_remove_run(&folder, report);
        folder_close(&folder);
        rmdir(path);
    }
    arena_free(&arena);
    return ok;
}

static bool write_record(const Folder *folder, const SweepOptions *options, Report *report) {
    Draft draft;
    if (!draft_open(&draft, folder, SWEEP_NAME, report))
        return false;
    JsonWriter json = {.file = draft.stream};
    manifest_begin_record(&json);
    json_number(json_key(&json, "runs"), plan_run_count(&options->plan));

    json_close(&json, '}');
    return draft_publish(&draft, report);
}

bool index_replace_sweep(const Folder *folder, const SweepOptions *options, Report *report) {
    Json *earlier = NULL;
    if (!manifest_read_record(folder, SWEEP_NAME, &earlier, report))
        return false;
    bool force = options->run.force;
    bool ok = earlier || force ||
              (folder_check_free(folder, SWEEP_NAME, report) &&
               folder_check_free(folder, INDEX_NAME, report));
    int runs = (int)clamp(json_member_number(earlier, "runs"), 0, MAX_RUNS);
    json_free(earlier);
    if (!ok || (options->sheet && !file_check_replaceable(options->sheet, force, report)))
        return false;
    bool resume = options->run.resume;
    if (resume && runs > plan_run_count(&options->plan))
        return checkpoint_refuse(folder, report, "it has %d runs, and this sweep has only %d", runs,
                                 plan_run_count(&options->plan));
    unlinkat(folder->descriptor, INDEX_NAME, 0); // first, so that it never lists runs that are gone
    for (int run = 0; run < runs && ok && !resume; run++)
        ok = remove_run(folder, run, report);
    return ok && write_record(folder, options, report);
}

static bool is_number(const char *text) {
    char *end = NULL;
    strtod(text, &end);
    return end != text && !*end && !text[strspn(text, "0123456789+-.eE")];
}

// A spreadsheet would take text that starts with one of these marks for a formula. An apostrophe
// before it is the usual way to say that it is text.
static void write_cell(FILE *file, const char *text) {
    if (is_number(text)) {
        fprintf(file, ",%s", text);
        return;
    }
    fputs(*text && strchr("=+-@\t\r\n", *text) ? ",\"'" : ",\"", file);
    for (const char *c = text; *c; c++)
        fprintf(file, *c == '"' ? "\"%c" : "%c", *c);
    fputc('"', file);
}

bool index_write(const Folder *folder, const SweepOptions *options, const RunRecord *records,
                 Report *report) {
    const Plan *plan = &options->plan;
    Draft draft;
    if (!draft_open(&draft, folder, INDEX_NAME, report))
        return false;
    fputs("run,folder,status,frames,steps", draft.stream);
    for (int i = 0; i < plan->variation_count; i++)
        write_cell(draft.stream, plan->variations[i].path);
    for (int run = 0, count = plan_run_count(plan); run < count; run++) {
        fprintf(draft.stream, "\n%d,%05d/,%s,%d,%" PRId64, run, run,
                run_status_name(records[run].status), records[run].frames, records[run].steps);
        for (int i = 0; i < plan->variation_count; i++)
            write_cell(draft.stream, plan_value(plan, run, i));
    }
    fputc('\n', draft.stream);
    return draft_publish(&draft, report);
}
