#include "sweep/sweep_manifest.h"

#include "run/checkpoint.h"
#include "store/atomic_file.h"
#include "store/occupant.h"
#include "store/seal.h"
#include "sweep/index.h"

#include <stdlib.h>
#include <unistd.h>

enum { PRECIOUS_RUNS = 1000 }; // more are not removed unasked

const char *roster_run_folder(const char *sweep_folder, int run, Arena *arena) {
    return arena_format(arena, "%s%s%05d", sweep_folder, path_separator(sweep_folder), run);
}

// A sweep that is about to start in a folder.
typedef struct {
    const Folder *folder;
    SweepOptions *options;
    SceneSource *source; // of its plan
    const Json *scene;   // without its length, which a resumed sweep may change
    uint64_t files_hash;
    Json *record; // of the earlier sweep, or NULL
    Plan earlier;
    Origin earlier_origin;
    bool unfinished; // some run of the earlier sweep has not ended
} Arrival;

static bool write_record(const Arrival *arrival, Report *report) {
    const Folder *folder = arrival->folder;
    const SweepOptions *options = arrival->options;
    const Plan *plan = &options->plan;
    AtomicFile draft;
    char *scene_text = json_print(arrival->scene);
    if (!(scene_text ? atomic_file_open(&draft, folder, SWEEP_MANIFEST_NAME, report)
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
    for (const SweepParameter *key = plan->parameters;
         key < plan->parameters + plan->parameter_count; key++) {
        json_open_flat(&json, '{');
        json_string(json_key(&json, parameter_option(key)), key->text);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_string(json_key(&json, "options"), checkpoint_options(&options->run).text);
    json_number(json_key(&json, "framed_runs"), plan->framed_runs);
    manifest_record_beginning(&json, plan->source->began_in_1_0);
    json_string(json_key(&json, "files_hash"), manifest_hash_text(arrival->files_hash).text);
    json_raw(json_key(&json, "source"), scene_text);
    free(scene_text);
    json_close(&json, '}');
    return atomic_file_commit(&draft, report);
}

static bool read_plan(Plan *plan, const Json *record, Arena *arena, Report *report) {
    const Json *keys = json_member(record, "keys");
    *plan =
        (Plan){.parameters = ARENA_NEW(arena, SweepParameter, json_item_count(keys)),
               .samples = (int64_t)clamp(json_member_number(record, "count"), 1, MAX_RUNS),
               .seed = (int64_t)clamp(json_member_number(record, "seed"), 0, 0x1p53),
               .framed_runs = (int)clamp(json_member_number(record, "framed_runs"), 0, MAX_RUNS)};
    for (const Json *key = json_first_item(keys); key; key = json_next_item(key)) {
        bool random = json_member(key, "random");
        const char *text =
            arena_format(arena, "%s", json_member_string(key, random ? "random" : "vary"));
        if (arena->failed)
            return report_no_memory(report);
        if (!parameter_parse(&plan->parameters[plan->parameter_count++], text, random, arena,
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
        manifest_read_record(&folder, SWEEP_MANIFEST_NAME, &record, report) &&
        (record ? read_plan(plan, record, arena, report)
                : report_error(report, STATUS_BAD_INPUT, "%s holds no sweep; check --out", path));
    json_free(record);
    folder_close(&folder);
    return ok;
}

typedef bool RunVisitor(Arrival *arrival, int run, Folder *folder, Report *report);

// Visits each of the earlier sweep's runs that has a folder.
static bool visit_runs(Arrival *arrival, RunVisitor *visit, Report *report) {
    bool ok = true;
    for (int run = 0; run < plan_run_count(&arrival->earlier) && ok; run++) {
        Arena arena = {0};
        Folder folder = {.descriptor = -1};
        const char *path = roster_run_folder(arrival->folder->path, run, &arena);
        bool exists = path && access(path, F_OK) == 0;
        arrival->unfinished |= !exists;
        ok = !path ? report_no_memory(report)
                   : !exists || (folder_look(&folder, path, report) &&
                                 visit(arrival, run, &folder, report));
        folder_close(&folder);
        arena_free(&arena);
    }
    return ok;
}

// How the earlier sweep's runs differ from what this one would make of them; or NULL.
static const char *find_difference(const Arrival *arrival) {
    const SweepOptions *options = arrival->options;
    return !plan_extends(&options->plan, &arrival->earlier)
               ? "other keys or values, another seed or a higher count"
           : strcmp(json_member_string(arrival->record, "options"),
                    checkpoint_options(&options->run).text) != 0
               ? "other outputs"
           : !json_equal(json_member(arrival->record, "source"), arrival->scene)
               ? "another scene, or other --set values"
               : NULL;
}

static bool has_same_files(const Arrival *arrival) {
    return arrival->files_hash == 0 || strcmp(json_member_string(arrival->record, "files_hash"),
                                              manifest_hash_text(arrival->files_hash).text) == 0;
}

// A file's bytes may change while what it holds does not; and one that no run could load may be
// mended. So only a run that read other content counts.
static bool check_assets(Arrival *arrival, int run, Folder *folder, Report *report) {
    Json *record = NULL;
    Report loading = {0};
    bool ok = manifest_read_record(folder, MANIFEST_NAME, &record, report);
    const char *was = json_member_string(record, "assets_hash");
    World *world = ok && *was ? plan_world(&arrival->options->plan, run, NULL, &loading) : NULL;
    if (report_lacks_memory(&loading))
        ok = report_no_memory(report);
    else if (ok && *was &&
             (!world || strcmp(was, manifest_hash_text(world->assets_hash).text) != 0))
        ok = report_error(report, STATUS_BAD_INPUT,
                          "a mesh, cache or image that the scene names has changed since %s read "
                          "it, so the sweep's runs would not match; put that asset back, choose "
                          "another --out, or run the whole sweep again without --resume or --shard",
                          folder->path);
    world_destroy(world);
    json_free(record);
    return ok;
}

static bool keep_settings(Arrival *arrival, Report *report) {
    arrival->source->began_in_1_0 = manifest_began_in_1_0(arrival->record);
    return plan_keep_camera(&arrival->options->plan, arrival->earlier.framed_runs, report);
}

// Runs that stay must be what this sweep would make of them, or its index would mislabel them.
static bool join(Arrival *arrival, Report *report) {
    const char *difference = find_difference(arrival);
    if (difference)
        return report_error(report, STATUS_BAD_INPUT,
                            "%s holds a sweep with %s, as its " SWEEP_MANIFEST_NAME
                            " says; give the same, or choose another --out",
                            arrival->folder->path, difference);
    return keep_settings(arrival, report) &&
           (has_same_files(arrival) || visit_runs(arrival, check_assets, report)) &&
           (arrival->options->run.force ||
            index_check_unchanged(arrival->folder, &arrival->options->plan, report));
}

static bool check_run_is_own(Arrival *arrival, int run, Folder *folder, Report *report) {
    (void)run;
    const Inputs *inputs = arrival->options->run.inputs;
    Occupant occupant;
    bool ok = occupant_read(&occupant, folder, inputs, report) &&
              occupant_check_origin(&occupant, &arrival->earlier_origin, true, report) &&
              occupant_check_unchanged(&occupant, NULL, report);
    arrival->unfinished |=
        occupant.manifest.status != RUN_COMPLETE && occupant.manifest.status != RUN_FAILED;
    occupant_free(&occupant);
    return ok;
}

// Whether the earlier sweep is this one's scene file with the same values, as we left it.
static bool is_own(Arrival *arrival, Report *objections) {
    const Folder *folder = arrival->folder;
    const Plan *plan = &arrival->options->plan;
    Origin origin = inputs_origin(arrival->options->run.inputs, folder, true);
    Ledger ledger;
    bool ok = ledger_read(&ledger, folder, SWEEP_LEDGER_NAME, objections);
    ledger_free(&ledger);
    arrival->earlier_origin = ledger.origin;
    if (!ok)
        return false;
    if (ledger.exists ? !origin_is_same(&ledger.origin, &origin)
                      : !json_equal(json_member(arrival->record, "source"), arrival->scene))
        return report_error(objections, STATUS_BAD_INPUT,
                            "%s holds a sweep of another scene file; choose another --out, or add "
                            "--force to replace it",
                            folder->path);
    if (!plan_extends(plan, &arrival->earlier) || !plan_extends(&arrival->earlier, plan))
        return report_error(objections, STATUS_BAD_INPUT,
                            "%s holds a sweep with other keys or values, or another seed or count; "
                            "%schoose another --out, or add --force to replace it",
                            folder->path,
                            plan_extends(plan, &arrival->earlier) ? "add --resume to extend it, "
                                                                  : "");
    return index_check_unchanged(folder, plan, objections) &&
           visit_runs(arrival, check_run_is_own, objections);
}

// An input in a run's folder would fail that run, but only once the earlier sweep was gone.
static bool check_inputs_stay(Arrival *arrival, int run, Folder *folder, Report *report) {
    const RunOptions *options = &arrival->options->run;
    Manifest planned = {.frames = options->last_only ? 1 : INT_MAX, .outputs = options->outputs};
    return run >= plan_run_count(&arrival->options->plan) ||
           occupant_check_inputs(folder, options->inputs, &planned, report);
}

// A folder that holds anything else stays.
static bool remove_run(Arrival *arrival, int run, Folder *looked_at, Report *report) {
    (void)run;
    Folder folder;
    Occupant occupant = {0};
    bool ok = folder_open(&folder, looked_at->path, report) &&
              occupant_read(&occupant, &folder, arrival->options->run.inputs, report) &&
              occupant_remove(&occupant, report);
    occupant_free(&occupant);
    folder_close(&folder);
    rmdir(looked_at->path);
    return ok;
}

static bool continue_or_replace(Arrival *arrival, bool *replaced, Report *report) {
    RunOptions *options = &arrival->options->run;
    const char *path = arrival->folder->path;
    int runs = plan_run_count(&arrival->earlier);
    Report objections = {0};
    bool is_same = is_own(arrival, &objections) && arrival->unfinished && !find_difference(arrival);
    if (is_same && manifest_began_in_1_0(arrival->record)) {
        report_error(&objections, STATUS_BAD_INPUT,
                     "%s holds an unfinished sweep that version 1.0 began; add --resume to go on "
                     "with it, or --force to replace it",
                     path);
    } else if (is_same && has_same_files(arrival)) {
        options->keeps_finished = true;
        return keep_settings(arrival, report);
    } else if (runs > PRECIOUS_RUNS && !objections.errors) {
        report_error(
            &objections, STATUS_BAD_INPUT,
            "%s holds a sweep of %d runs; add --resume to keep them, or --force to remove them",
            path, runs);
    }
    if (objections.errors && (!options->force || report_lacks_memory(&objections))) {
        report_append(report, &objections);
        return false;
    }
    // The index goes first, so that it never lists runs that are gone.
    return *replaced = visit_runs(arrival, check_inputs_stay, report) &&
                       folder_remove(arrival->folder, INDEX_NAME, report) &&
                       visit_runs(arrival, remove_run, report) &&
                       folder_remove(arrival->folder, SWEEP_LEDGER_NAME, report);
}

// A sweep's ledger has only its origin. That stays the file which began the sweep, and all its runs
// take it, though shards may each read their own copy of the scene.
static bool settle_origin(const Arrival *arrival, Origin *origin, Report *report) {
    const Folder *folder = arrival->folder;
    Ledger own = {.origin = inputs_origin(arrival->options->run.inputs, folder, true)};
    Ledger stored = {0};
    bool ok = (folder_file_size(folder, SWEEP_LEDGER_NAME) > 0 ||
               folder_publish_ledger(folder, SWEEP_LEDGER_NAME, &own, report)) &&
              ledger_read(&stored, folder, SWEEP_LEDGER_NAME, report);
    *origin = stored.exists ? stored.origin : own.origin;
    ledger_free(&stored);
    return ok;
}

static bool check_files(const Folder *folder, const SweepOptions *options, Report *report) {
    const Inputs *inputs = options->run.inputs;
    return inputs_check_name(inputs, folder, SWEEP_MANIFEST_NAME, report) &&
           inputs_check_name(inputs, folder, INDEX_NAME, report) &&
           inputs_check_path(inputs, options->sheet, report) &&
           (!options->sheet || file_check_replaceable(options->sheet, options->run.force, report));
}

bool roster_open(Folder *folder, SweepOptions *options, SceneSource *source, Origin *origin,
                 bool *replaced, Report *report) {
    if (!(options->shard.count > 0 ? folder_share : folder_open)(folder, options->run.folder,
                                                                 report) ||
        !check_files(folder, options, report))
        return false;
    // This comes before reading the record, since another shard may write both files at any time.
    Report foreign = {0};
    bool clear = options->run.force || (folder_check_free(folder, SWEEP_MANIFEST_NAME, &foreign) &&
                                        folder_check_free(folder, INDEX_NAME, &foreign));
    Arrival arrival = {folder, options, source, .record = NULL};
    if (!manifest_read_record(folder, SWEEP_MANIFEST_NAME, &arrival.record, report))
        return false;
    if (!arrival.record)
        report_append(report, &foreign);
    options->plan.framed_runs = plan_combination_count(&options->plan);
    Arena arena = {0};
    SceneSource scene = {0};
    bool ok = source_copy(&scene, source, report) &&
              source_set(&scene, "simulation.seconds", "0", report) &&
              inputs_hash(options->run.inputs, &arrival.files_hash, report);
    arrival.scene = scene.root;
    if (ok && arrival.record)
        ok = read_plan(&arrival.earlier, arrival.record, &arena, report) &&
             (folder->shared || options->run.resume
                  ? join(&arrival, report)
                  : continue_or_replace(&arrival, replaced, report));
    else
        ok = ok && clear && (folder->shared || folder_remove(folder, SWEEP_LEDGER_NAME, report));
    ok = ok && settle_origin(&arrival, origin, report) && write_record(&arrival, report);
    source_free(&scene);
    arena_free(&arena);
    json_free(arrival.record);
    return ok;
}

void roster_mark_failed(const RunOptions *options) {
    Report ignored = {0}; // the run's own error matters more
    Folder folder;
    if (folder_open(&folder, options->folder, &ignored) &&
        folder_check_free(&folder, MANIFEST_NAME, &ignored))
        manifest_write(&(Manifest){.status = RUN_FAILED}, NULL, &folder, &ignored);
    folder_close(&folder);
}
