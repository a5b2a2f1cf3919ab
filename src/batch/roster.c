#include "batch/roster.h"

#include "batch/checkpoint.h"

#include <stdlib.h>
#include <unistd.h>

enum { PRECIOUS_RUNS = 1000 }; // more are not removed unasked

const char *roster_run_folder(const char *sweep_folder, int run, Arena *arena) {
    return arena_format(arena, "%s%s%05d", sweep_folder, path_separator(sweep_folder), run);
}

// A folder that holds anything else stays.
static bool remove_run(const Folder *sweep, int run, Report *report) {
    Arena arena = {0};
    const char *path = roster_run_folder(sweep->path, run, &arena);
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

static bool write_record(const Folder *folder, const SweepOptions *options, const Json *scene,
                         Report *report) {
    const Plan *plan = &options->plan;
    Draft draft;
    char *scene_text = json_print(scene);
    if (!(scene_text ? draft_open(&draft, folder, ROSTER_NAME, report)
                     : report_no_memory(report))) {
        free(scene_text);
        return false;
    }
    JsonWriter json = {.file = draft.stream};
    manifest_begin_record(&json);
    json_number(json_key(&json, "runs"), plan_run_count(plan));
    json_number(json_key(&json, "count"), (double)plan->samples);
    json_number(json_key(&json, "seed"), (double)plan->seed);
    json_open(json_key(&json, "keys"), '[');
    for (const Variation *key = plan->variations; key < plan->variations + plan->variation_count;
         key++) {
        json_open_flat(&json, '{');
        json_string(json_key(&json, variation_option(key)), key->text);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_string(json_key(&json, "options"), checkpoint_options(&options->run).text);
    json_raw(json_key(&json, "source"), scene_text);
    free(scene_text);
    json_close(&json, '}');
    return draft_publish(&draft, report);
}

static bool read_plan(Plan *plan, const Json *record, Arena *arena, Report *report) {
    const Json *keys = json_member(record, "keys");
    *plan = (Plan){.variations = ARENA_NEW(arena, Variation, json_item_count(keys)),
                   .samples = (int64_t)clamp(json_member_number(record, "count"), 1, MAX_RUNS),
                   .seed = (int64_t)clamp(json_member_number(record, "seed"), 0, 0x1p53)};
    for (const Json *key = json_first_item(keys); key; key = json_next_item(key)) {
        bool random = json_member(key, "random");
        const char *text =
            arena_format(arena, "%s", json_member_string(key, random ? "random" : "vary"));
        if (arena->failed)
            return report_no_memory(report);
        if (!variation_parse(&plan->variations[plan->variation_count++], text, random, arena,
                             report))
            return false;
    }
    return plan_check(plan, report);
}

bool roster_read_plan(Plan *plan, const char *path, Arena *arena, Report *report) {
    Folder folder;
    Json *record = NULL;
    bool ok =
        folder_look(&folder, path, report) &&
        manifest_read_record(&folder, ROSTER_NAME, &record, report) &&
        (record ? read_plan(plan, record, arena, report)
                : report_error(report, STATUS_BAD_INPUT, "%s holds no sweep; check --out", path));
    json_free(record);
    folder_close(&folder);
    return ok;
}

// Runs that stay must be what this sweep would make of them, or its index would mislabel them.
static bool check_same_sweep(const Json *record, const Folder *folder, const SweepOptions *options,
                             const Json *scene, Report *report) {
    Arena arena = {0};
    Plan earlier;
    bool ok = read_plan(&earlier, record, &arena, report);
    const char *difference =
        !ok ? NULL
        : !plan_extends(&options->plan, &earlier)
            ? "other keys or values, another seed or a higher count"
        : strcmp(json_member_string(record, "options"), checkpoint_options(&options->run).text) != 0
            ? "other outputs"
        : !json_equal(json_member(record, "source"), scene) ? "another scene, or other --set values"
                                                            : NULL;
    arena_free(&arena);
    return ok && (!difference || report_error(report, STATUS_BAD_INPUT,
                                              "%s holds a sweep with %s, as its " ROSTER_NAME
                                              " says; give the same, or choose another --out",
                                              folder->path, difference));
}

static bool make_way(const Json *record, const Folder *folder, const SweepOptions *options,
                     const Json *scene, Report *report) {
    if (folder->shared || options->run.resume)
        return check_same_sweep(record, folder, options, scene, report);
    int runs = (int)clamp(json_member_number(record, "runs"), 0, MAX_RUNS);
    if (runs > PRECIOUS_RUNS && !options->run.force)
        return report_error(
            report, STATUS_OUTPUT_FAILED,
            "%s holds a sweep of %d runs; add --resume to keep them, or --force to remove them",
            folder->path, runs);
    bool ok = folder_remove(folder, INDEX_NAME,
                            report); // first, so that it never lists runs that are gone
    for (int run = 0; run < runs && ok; run++)
        ok = remove_run(folder, run, report);
    return ok;
}

bool roster_open(Folder *folder, const SweepOptions *options, Report *report) {
    bool force = options->run.force;
    if (!(options->shard.count > 0 ? folder_share : folder_open)(folder, options->run.folder,
                                                                 report) ||
        (options->sheet && !file_check_replaceable(options->sheet, force, report)))
        return false;
    // This comes before reading the record, since another shard may write both files at any time.
    Report foreign = {0};
    bool clear = force || (folder_check_free(folder, ROSTER_NAME, &foreign) &&
                           folder_check_free(folder, INDEX_NAME, &foreign));
    Json *record = NULL;
    if (!manifest_read_record(folder, ROSTER_NAME, &record, report))
        return false;
    if (!record)
        report_append(report, &foreign);
    SceneSource scene = {0}; // without its length, which a resumed sweep may change
    bool ok = source_copy(&scene, options->plan.source, report) &&
              source_set(&scene, "simulation.seconds", "0", report) &&
              (record ? make_way(record, folder, options, scene.root, report) : clear) &&
              write_record(folder, options, scene.root, report);
    source_free(&scene);
    json_free(record);
    return ok;
}

void roster_mark_failed(const RunOptions *options) {
    Report ignored = {0}; // the run's own error matters more
    Folder folder;
    if (folder_open(&folder, options->folder, &ignored) &&
        (options->resume || manifest_remove_run(&folder, &ignored)) &&
        folder_check_free(&folder, MANIFEST_NAME, &ignored))
        manifest_write(&(Manifest){.status = RUN_FAILED}, NULL, &folder, &ignored);
    folder_close(&folder);
}
