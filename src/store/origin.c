#include "store/origin.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

SceneFile scene_file_identify(const char *path, const Json *root, Arena *arena) {
    SceneFile file = {.name = path_name(path)};
    char real[PATH_MAX];
    struct stat about;
    if (realpath(path, real) && stat(real, &about) == 0 && S_ISREG(about.st_mode)) {
        file.path = arena_format(arena, "%s", real);
        return file;
    }
    char *text = json_print(root);
    arena->failed |= !text;
    file.hash = text ? XXH3_64bits(text, strlen(text)) : 0;
    free(text);
    return file;
}

// Hashes the file's path relative to the folder, as the number of folders that it goes up and the
// rest of the path.
static uint64_t hash_relative_path(const char *file, const char *folder) {
    size_t shared = 0; // the length of the path of the deepest common folder
    for (size_t i = 0; file[i]; i++) {
        if (file[i] == '/' && (folder[i] == '/' || !folder[i]))
            shared = i;
        if (file[i] != folder[i])
            break;
    }
    uint64_t ups = 0;
    for (const char *c = folder + shared; *c; c++)
        ups += *c == '/';
    return XXH3_64bits_withSeed(file + shared, strlen(file + shared), ups);
}

Origin origin_of(const SceneFile *file, const Folder *folder, bool in_sweep) {
    const char *path = file->path;
    char real[PATH_MAX];
    Origin origin = {.absolute_path =
                         (path ? XXH3_64bits(path, strlen(path)) : file->hash) + in_sweep};
    origin.relative_path = path && realpath(folder->path, real)
                               ? hash_relative_path(path, real) + in_sweep
                               : origin.absolute_path;
    snprintf(origin.name, sizeof origin.name, "%s%s", in_sweep ? "a sweep of " : "",
             path ? file->name : "a piped scene");
    for (char *c = origin.name; *c; c++)
        *c = report_plain(*c);
    return origin;
}
