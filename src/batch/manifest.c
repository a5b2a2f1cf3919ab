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
static const char *const STATUS_NAMES[] = {"running", "complete", "interrupted", "failed"};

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
    json_open(&json, '{');
    json_number(json_key(&json, "format"), FORMAT);
    json_string(json_key(&json, "generator"), GENERATOR);
    json_string(json_key(&json, "version"), CLOTHSIM_VERSION);
    json_string(json_key(&json, "status"), STATUS_NAMES[manifest->status]);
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
static int count_rows(const Folder *folder, Arena *arena) {
    Bytes table = {0};
    int lines = 0;
    if (folder_read(folder, TABLE_NAME, SIZE_MAX / 2, arena, &table) == 0) {
        for (size_t i = 0; i < table.size; i++)
            lines += table.data[i] == '\n';
    }
    return max_int(0, lines - 1);
}

// False if the folder has no run.json of ours.
static bool manifest_read(Manifest *manifest, const Folder *folder) {
    Arena arena = {0};
    Bytes text = {0};
    Report ignored = {0};
    Json *root = folder_read(folder, MANIFEST_NAME, MAX_MANIFEST_BYTES, &arena, &text) == 0
                     ? json_parse(text, "", &ignored)
                     : NULL;
    bool ours = strcmp(json_member_string(root, "generator"), GENERATOR) == 0;
    if (ours) {
        const Json *outputs = json_member(root, "outputs");
        bool killed = strcmp(json_member_string(root, "status"), STATUS_NAMES[RUN_RUNNING]) == 0;
        *manifest = (Manifest){
            .frames = killed ? count_rows(folder, &arena)
                             : (int)clamp(json_member_number(root, "frames"), 0, INT_MAX),
            .pictures = json_member_is_true(outputs, "png"),
            .export_npy = json_member_is_true(outputs, "npy"),
        };
    }
    json_free(root);
    arena_free(&arena);
    return ours;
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

static bool check_others_files(DIR *listing, const Manifest *earlier, const Manifest *planned,
                               const Folder *folder, Report *report) {
    char first[NAME_MAX + 1] = "";
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (has_file(planned, name) && !(earlier && has_file(earlier, name)) &&
            (count++ == 0 || strcmp(name, first) < 0))
            snprintf(first, sizeof first, "%s", name);
    }
    return count == 0 ||
           report_error(report, STATUS_OUTPUT_FAILED,
                        "%s holds %d file%s that this run would replace and no earlier run wrote "
                        "(%s%s); choose another --out, or add --force",
                        folder->path, count, count == 1 ? "" : "s", first,
                        count == 1 ? "" : ", ...");
}

// The table goes last, when the new one replaces it: it may be the only record of the pictures.
static bool remove_files(DIR *listing, const Manifest *earlier, const Folder *folder,
                         Report *report) {
    rewinddir(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        bool stale = earlier && has_file(earlier, name) && strcmp(name, MANIFEST_NAME) != 0 &&
                     strcmp(name, TABLE_NAME) != 0;
        if ((stale || draft_is_hidden_name(name)) && unlinkat(folder->descriptor, name, 0) != 0 &&
            errno != ENOENT)
            return folder_fail(folder, name, report);
    }
    return true;
}

bool manifest_clear_folder(const Manifest *planned, const Folder *folder, bool force,
                           Report *report) {
    Manifest found = {0};
    const Manifest *earlier = manifest_read(&found, folder) ? &found : NULL;
    DIR *listing = opendir(folder->path);
    if (!listing)
        return folder_fail(folder, "", report);
    bool ok = (force || check_others_files(listing, earlier, planned, folder, report)) &&
              remove_files(listing, earlier, folder, report);
    closedir(listing);
    return ok;
}
