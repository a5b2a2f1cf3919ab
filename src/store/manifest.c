#include "store/manifest.h"

#include "clothsim.h"
#include "store/atomic_file.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum { FORMAT = 1, MAX_MANIFEST_BYTES = 4 * MAX_SCENE_BYTES };

static const char GENERATOR[] = "clothsim-batch";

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

bool manifest_began_in_1_0(const Json *record) {
    return strcmp(json_member_string(record, "version"), "1.0.0") == 0 ||
           json_member(record, "began_in");
}

void manifest_record_beginning(JsonWriter *json, bool began_in_1_0) {
    if (began_in_1_0)
        json_string(json_key(json, "began_in"), "1.0.0");
}

ShortString manifest_hash_text(uint64_t hash) {
    ShortString text = {""};
    STRING_APPEND(text, "%016" PRIx64, hash);
    return text;
}

void manifest_record_world(JsonWriter *json, const World *world) {
    manifest_record_beginning(json, world->began_in_1_0);
    json_string(json_key(json, "assets_hash"), manifest_hash_text(world->assets_hash).text);
    scene_write(&world->scene, true, json_key(json, "scene"));
}

static bool find_difference(const Json *record, const Json *scene, const char *assets_hash,
                            ShortString *difference) {
    if (!scene_difference(json_member(record, "scene"), scene, difference))
        return false;
    if (!*difference->text && strcmp(json_member_string(record, "assets_hash"), assets_hash) != 0)
        *difference = (ShortString){"an asset, one of the files that the scene names, has changed"};
    return true;
}

bool manifest_world_difference(const Json *before, const Json *after, ShortString *difference) {
    return find_difference(before, json_member(after, "scene"),
                           json_member_string(after, "assets_hash"), difference);
}

bool manifest_difference_from(const Json *record, const World *world, ShortString *difference) {
    Json *scene = scene_to_json(&world->scene);
    bool ok = scene && find_difference(record, scene, manifest_hash_text(world->assets_hash).text,
                                       difference);
    json_free(scene);
    return ok;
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
    for (int i = 0; i < world->draw_list.item_count; i++) {
        char id[16];
        snprintf(id, sizeof id, "%d", i + 1);
        json_string(json_key(json, id), world_item_name(world, i).text);
    }
    json_close(json, '}');
}

bool manifest_write(const Manifest *manifest, const World *world, const Folder *folder,
                    Report *report) {
    AtomicFile draft;
    if (!atomic_file_open(&draft, folder, MANIFEST_NAME, report))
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
    return atomic_file_commit(&draft, report);
}

bool manifest_read(Manifest *manifest, const Folder *folder, Report *report) {
    Json *record = NULL;
    bool ok = manifest_read_record(folder, MANIFEST_NAME, &record, report);
    *manifest = (Manifest){record ? RUN_FAILED : RUN_MISSING,
                           (int)clamp(json_member_number(record, "frames"), 0, INT_MAX),
                           (int64_t)clamp(json_member_number(record, "steps"), 0, 1e18),
                           read_outputs(record), manifest_began_in_1_0(record)};
    for (RunStatus status = RUN_RUNNING; status < RUN_FAILED; status++) {
        if (strcmp(json_member_string(record, "status"), run_status_name(status)) == 0)
            manifest->status = status;
    }
    json_free(record);
    return ok;
}
