#include "batch/manifest.h"

#include "clothsim.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT = 1, MAX_MANIFEST_BYTES = 4 * MAX_SCENE_BYTES };

static const char GENERATOR[] = "clothsim-batch";

// run.json has this name while its files are being removed. If that is cut short, the folder does
// not look complete, and the next run still knows which files are ours.
static const char RETIRED_NAME[] = ".clothsim-retired.json";

const char *run_status_name(RunStatus status) {
    static const char *const names[] = {"pending", "running", "complete", "interrupted", "failed"};
    return names[status];
}

void manifest_begin_record(JsonWriter *json) {
    json_open(json, '{');
    json_number(json_key(json, "format"), FORMAT);
    json_string(json_key(json, "generator"), GENERATOR);
    json_string(json_key(json, "version"), CLOTHSIM_VERSION);
}

Json *manifest_read_record(const Folder *folder, const char *name) {
    Arena arena = {0};
    Bytes text = {0};
    Report ignored = {0};
    Json *root = folder_read(folder, name, MAX_MANIFEST_BYTES, &arena, &text) == 0
                     ? json_parse(text, name, &ignored)
                     : NULL;
    arena_free(&arena);
    if (strcmp(json_member_string(root, "generator"), GENERATOR) == 0)
        return root;
    json_free(root);
    return NULL;
}

FileName picture_name(int frame) {
    FileName name;
    snprintf(name.text, sizeof name.text, "frame_%05d.png", frame);
    return name;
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
    json_open_flat(json_key(&json, "outputs"), '{');
    json_bool(json_key(&json, "png"), manifest->pictures);
    json_bool(json_key(&json, "npy"), manifest->export_npy);

    json_close(&json, '}');
    scene_write(&world->scene, true, json_key(&json, "scene"));
    json_close(&json, '}');
    return draft_publish(&draft, report);
}

// A run that was killed never counted its frames. Each got its row before its picture.
static int count_rows(const Folder *folder) {
    Arena arena = {0};
    Bytes table = {0};
    int lines = 0;
    if (folder_read(folder, TABLE_NAME, SIZE_MAX / 2, &arena, &table) == 0) {
        for (size_t i = 0; i < table.size; i++)
            lines += table.data[i] == '\n';
    }
    arena_free(&arena);
    return max_int(0, lines - 1);
}

// False if the folder has no run of ours. Sets the name of the file that said so.
static bool manifest_read(Manifest *manifest, const Folder *folder, const char **record) {
    Json *root = manifest_read_record(folder, MANIFEST_NAME);
    *record = root ? MANIFEST_NAME : RETIRED_NAME;
    if (!root)
        root = manifest_read_record(folder, RETIRED_NAME);
    if (!root)
        return false;
    const Json *outputs = json_member(root, "outputs");
    bool killed = strcmp(json_member_string(root, "status"), run_status_name(RUN_RUNNING)) == 0;
    *manifest = (Manifest){
        .frames = killed ? count_rows(folder)
                         : (int)clamp(json_member_number(root, "frames"), 0, INT_MAX),
        .pictures = json_member_is_true(outputs, "png"),
        .export_npy = json_member_is_true(outputs, "npy"),
    };

    json_free(root);
    return true;
}

static bool has_file(const Manifest *manifest, const char *name) {
    if (strcmp(name, MANIFEST_NAME) == 0 || strcmp(name, TABLE_NAME) == 0)
        return true;
    if (strcmp(name, POSITIONS_NAME) == 0 || strcmp(name, TRIANGLES_NAME) == 0)
        return manifest->export_npy;
    long frame = strtol(name + strcspn(name, "0123456789"), NULL, 10);
    return manifest->pictures && frame < manifest->frames &&
           strcmp(name, picture_name((int)frame).text) == 0;
}

static bool check_others_files(const Manifest *planned, const Folder *folder, Report *report) {
    Manifest found = {0};
    const char *record = NULL;
    const Manifest *earlier = manifest_read(&found, folder, &record) ? &found : NULL;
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
                        folder->path, count, count == 1 ? "" : "s", first,
                        count == 1 ? "" : ", ...");
}

static bool remove_file(const Folder *folder, const char *name, Report *report) {
    return unlinkat(folder->descriptor, name, 0) == 0 || errno == ENOENT ||
           folder_fail(folder, name, report);
}

// The table goes late, as it may be the only record of the pictures.
bool manifest_remove_run(const Folder *folder, Report *report) {
    Manifest earlier = {0};
    const char *record = NULL;
    if (!manifest_read(&earlier, folder, &record))
        return true;
    if (renameat(folder->descriptor, record, folder->descriptor, RETIRED_NAME) != 0)
        return folder_fail(folder, record, report);
    DIR *listing = opendir(folder->path);
    if (!listing)
        return folder_fail(folder, "", report);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (draft_is_hidden_name(name) ||
            (has_file(&earlier, name) && strcmp(name, MANIFEST_NAME) != 0 &&
             strcmp(name, TABLE_NAME) != 0))
            ok = remove_file(folder, name, report);
    }
    closedir(listing);
    return ok && remove_file(folder, TABLE_NAME, report) &&
           remove_file(folder, RETIRED_NAME, report);
}

bool manifest_clear_folder(const Manifest *planned, const Folder *folder, bool force,
                           Report *report) {
    if ((!force && !check_others_files(planned, folder, report)) ||
        !manifest_remove_run(folder, report))
        return false;
    FileName next = picture_name(planned->frames);
    if (planned->pictures && faccessat(folder->descriptor, next.text, F_OK, 0) == 0)
        report_warning(report, "%s in %s is not from this run, but follows its last frame",
                       next.text, folder->path);
    return true;
}
