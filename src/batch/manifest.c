#include "batch/manifest.h"

#include "clothsim.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum { FORMAT = 1, MAX_MANIFEST_BYTES = 4 * MAX_SCENE_BYTES };

static const char GENERATOR[] = "clothsim-batch";

// run.json has this name while its files are being removed. If that is cut short, the folder does
// not look complete, and the next run still knows which files are ours.
static const char RETIRED_NAME[] = ".clothsim-retired.json";

const char *run_status_name(RunStatus status) {
    static const char *const names[] = {"missing", "running", "complete", "interrupted", "failed"};
    return names[status];
}

void manifest_begin_record(JsonWriter *json) {
    json_open(json, '{');
    json_number(json_key(json, "format"), FORMAT);
    json_string(json_key(json, "generator"), GENERATOR);
    json_string(json_key(json, "version"), CLOTHSIM_VERSION);
}

bool manifest_read_record(const Folder *folder, const char *name, Json **record, Report *report) {
    Arena arena = {0};
    Bytes text = {0};
    Report parsing = {0};
    int error = folder_read(folder, name, MAX_MANIFEST_BYTES, &arena, &text);
    *record = error ? NULL : json_parse(text, name, &parsing);
    arena_free(&arena);
    if (strcmp(json_member_string(*record, "generator"), GENERATOR) != 0) {
        json_free(*record);
        *record = NULL;
    }
    return (error != ENOMEM && !report_lacks_memory(&parsing)) || report_no_memory(report);
}

void manifest_record_world(JsonWriter *json, const World *world) {
    char hash[20];
    snprintf(hash, sizeof hash, "%016" PRIx64, world->assets_hash);
    json_string(json_key(json, "assets_hash"), hash);
    scene_write(&world->scene, true, json_key(json, "scene"));
}

bool manifest_world_difference(const Json *before, const Json *after, Phrase *difference) {
    if (!scene_difference(json_member(before, "scene"), json_member(after, "scene"), difference))
        return false;
    if (!*difference->text && strcmp(json_member_string(before, "assets_hash"),
                                     json_member_string(after, "assets_hash")) != 0)
        *difference = (Phrase){"an asset, one of the files that the scene names, has changed"};
    return true;
}

static void write_outputs(JsonWriter *json, Outputs outputs) {
    json_open_flat(json_key(json, "outputs"), '{');
    json_bool(json_key(json, "png"), outputs.pictures);
    for (int i = 0; i < COUNT_OF(EXPORT_NAMES); i++)
        json_bool(json_key(json, EXPORT_NAMES[i]), outputs.exports >> i & 1);
    for (PassKind kind = 0; kind < PASS_COUNT; kind++)
        json_bool(json_key(json, PASS_NAMES[kind]), has_pass(outputs.passes, kind));
    json_close(json, '}');
}

static Outputs read_outputs(const Json *record) {
    const Json *json = json_member(record, "outputs");
    Outputs outputs = {.pictures = json_member_is_true(json, "png")};
    for (int i = 0; i < COUNT_OF(EXPORT_NAMES); i++)
        outputs.exports |= (unsigned)json_member_is_true(json, EXPORT_NAMES[i]) << i;
    for (PassKind kind = 0; kind < PASS_COUNT; kind++)
        outputs.passes |= (unsigned)json_member_is_true(json, PASS_NAMES[kind]) << kind;
    return outputs;
}

static void write_objects(JsonWriter *json, const World *world) {
    json_open_flat(json_key(json, "objects"), '{');
    for (int i = 0; i < world->looks.item_count; i++) {
        char id[16];
        snprintf(id, sizeof id, "%d", i + 1);
        json_string(json_key(json, id), world_item_name(world, i).text);
    }
    json_close(json, '}');
}

bool manifest_write(const Manifest *manifest, const World *world, const Folder *folder,
                    Report *report) {
    Draft draft;
    if (!draft_open(&draft, folder, MANIFEST_NAME, report))
        return false;
    JsonWriter json = {.file = draft.stream};
    manifest_begin_record(&json);
    json_string(json_key(&json, "status"), run_status_name(manifest->status));
    json_number(json_key(&json, "frames"), manifest->frames);
    json_number(json_key(&json, "steps"), (double)manifest->steps);
    write_outputs(&json, manifest->outputs);
    if (has_pass(manifest->outputs.passes, PASS_MASK))
        write_objects(&json, world);
    if (world)
        manifest_record_world(&json, world);
    json_close(&json, '}');
    return draft_publish(&draft, report);
}

static bool read_named(Manifest *manifest, const Folder *folder, const char *name, Report *report) {
    Json *record = NULL;
    bool ok = manifest_read_record(folder, name, &record, report);
    *manifest = (Manifest){record ? RUN_FAILED : RUN_MISSING,
                           (int)clamp(json_member_number(record, "frames"), 0, INT_MAX),
                           (int64_t)clamp(json_member_number(record, "steps"), 0, 1e18),
                           read_outputs(record)};
    for (RunStatus status = RUN_RUNNING; status < RUN_FAILED; status++) {
        if (strcmp(json_member_string(record, "status"), run_status_name(status)) == 0)
            manifest->status = status;
    }
    json_free(record);
    return ok;
}

bool manifest_read(Manifest *manifest, const Folder *folder, Report *report) {
    return read_named(manifest, folder, MANIFEST_NAME, report);
}

// The run that a folder holds.
typedef struct {
    const char *record; // the file that says so; NULL if there is no run of ours
    Manifest manifest;
} Earlier;

static bool read_earlier(Earlier *earlier, const Folder *folder, Report *report) {
    const char *const names[] = {MANIFEST_NAME, RETIRED_NAME};
    *earlier = (Earlier){0};
    for (int i = 0; i < COUNT_OF(names) && !earlier->record; i++) {
        if (!read_named(&earlier->manifest, folder, names[i], report))
            return false;
        earlier->record = earlier->manifest.status == RUN_MISSING ? NULL : names[i];
    }
    if (earlier->manifest.status != RUN_RUNNING)
        return true;
    // A run that was killed never counted its frames. Each got its row before its files.
    Arena arena = {0};
    Table table;
    bool ok = table_read(&table, folder, &arena, report);
    earlier->manifest.frames = table.count;
    arena_free(&arena);
    return ok;
}

static bool has_file(const Manifest *manifest, const char *name) {
    return outputs_have(manifest->outputs, manifest->frames, name);
}

bool manifest_check_others_files(const Manifest *planned, const Manifest *earlier,
                                 const Folder *folder, Report *report) {
    DIR *listing = opendir(folder->path);
    if (!listing)
        return folder_fail(folder, "", report);
    char first[NAME_MAX + 1] = "";
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (has_file(planned, name) && !(earlier && has_file(earlier, name)) &&
            (count++ == 0 || strcmp(name, first) < 0))
            snprintf(first, sizeof first, "%s", name);
    }
    closedir(listing);
    return count == 0 ||
           report_error(report, STATUS_OUTPUT_FAILED,
                        "%s holds %d file%s that this run would replace and no earlier run wrote "
                        "(%s%s); choose another --out, or add --force",
                        folder->path, count, plural(count), first, count == 1 ? "" : ", ...");
}

bool manifest_remove_files(const Manifest *earlier, const Manifest *kept, const Folder *folder,
                           Report *report) {
    DIR *listing = opendir(folder->path);
    if (!listing)
        return folder_fail(folder, "", report);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        const char *drafted = draft_name_behind(name);
        if (drafted ? !outputs_grow(kept->outputs, drafted)
                    : has_file(earlier, name) && !has_file(kept, name))
            ok = folder_remove(folder, name, report);
    }
    closedir(listing);
    return ok;
}

// The checkpoint goes first, as it needs the frames; and the table late, as it may be the only
// record of them.
static bool remove_earlier(const Earlier *earlier, const Folder *folder, Report *report) {
    if (!earlier->record)
        return true;
    return folder_remove(folder, CHECKPOINT_NAME, report) &&
           (renameat(folder->descriptor, earlier->record, folder->descriptor, RETIRED_NAME) == 0 ||
            folder_fail(folder, earlier->record, report)) &&
           manifest_remove_files(&earlier->manifest, &(Manifest){0}, folder, report) &&
           folder_remove(folder, TABLE_NAME, report) && folder_remove(folder, RETIRED_NAME, report);
}

bool manifest_remove_run(const Folder *folder, Report *report) {
    Earlier earlier;
    return read_earlier(&earlier, folder, report) && remove_earlier(&earlier, folder, report);
}

bool manifest_clear_folder(const Manifest *planned, const Folder *folder, bool force,
                           Report *report) {
    Earlier earlier;
    if (!read_earlier(&earlier, folder, report) ||
        !(force || manifest_check_others_files(planned, earlier.record ? &earlier.manifest : NULL,
                                               folder, report)) ||
        !remove_earlier(&earlier, folder, report) ||
        !folder_remove(folder, CHECKPOINT_NAME, report))
        return false;
    FileName next = picture_name(planned->frames);
    if (planned->outputs.pictures && folder_file_size(folder, next.text) >= 0)
        report_warning(report, "%s in %s is not from this run, but follows its last frame",
                       next.text, folder->path);
    return true;
}
