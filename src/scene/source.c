#include "scene/source.h"

#include <cJSON.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool refuse_size(const char *name, Report *report) {
    return report_error(report, STATUS_BAD_INPUT,
                        "%s: a scene may have at most 16 MiB of JSON; is this the right file?",
                        name);
}

static bool adopt(SceneSource *source, Bytes text, const char *name, const char *folder,
                  int folder_length, Report *report) {
    SceneSource parsed = {.root = json_parse(text, name, report)};
    if (!parsed.root)
        return false;
    bool ok = cJSON_IsObject(parsed.root) ||
              report_error(report, STATUS_BAD_INPUT,
                           "%s: a scene is a JSON object, such as {\"cloth\": {}}", name);
    if (json_member(parsed.root, "generator") && json_member(parsed.root, "scene"))
        ok = report_error(report, STATUS_BAD_INPUT,
                          "%s is the record of a run; its \"scene\" member is the scene", name);
    bool needs_slash = folder_length > 0 && folder[folder_length - 1] != '/';
    if (ok && asprintf(&parsed.folder, "%.*s%s", folder_length, folder, needs_slash ? "/" : "") < 0)
        ok = report_no_memory(report);
    if (!ok) {
        json_free(parsed.root);
        return false;
    }
    source_free(source);
    *source = parsed;
    return true;
}

bool source_open(SceneSource *source, const char *path, Report *report) {
    Arena arena = {0};
    Bytes text = {0};
    int error = file_read(path, MAX_SCENE_BYTES, &arena, &text);
    if (error == EFBIG)
        refuse_size(path, report);
    else if (error == ENOMEM)
        report_no_memory(report);
    else if (error)
        report_error(report, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(error));
    const char *slash = strrchr(path, '/');
    bool ok =
        !error && adopt(source, text, path, path, slash ? (int)(slash + 1 - path) : 0, report);
    arena_free(&arena);
    return ok;
}

bool source_parse(SceneSource *source, const char *text, const char *folder, Report *report) {
    Bytes bytes = {(char *)text, strnlen(text, MAX_SCENE_BYTES + 1)};
    if (bytes.size > MAX_SCENE_BYTES)
        return refuse_size("scene", report);
    folder = folder ? folder : "";
    return adopt(source, bytes, "scene", folder, (int)strlen(folder), report);
}

const char *source_path(const SceneSource *source, const char *path, Arena *arena) {
    const char *folder = path[0] == '/' ? "" : source->folder;
    char *full = arena_format(arena, "%s%s", folder, path);
    if (full && strchr(path, '\\') && access(full, F_OK) != 0) {
        for (char *c = full + strlen(folder); (c = strchr(c, '\\'));)
            *c = '/';
    }
    return full;
}

bool source_copy(SceneSource *source, const SceneSource *original, Report *report) {
    source_free(source);
    *source = (SceneSource){cJSON_Duplicate(original->root, true), strdup(original->folder),
                            original->began_in_1_0};
    return (source->root && source->folder) || report_no_memory(report);
}

void source_free(SceneSource *source) {
    json_free(source->root);
    free(source->folder);
    *source = (SceneSource){0};
}
