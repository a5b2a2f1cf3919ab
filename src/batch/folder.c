#include "batch/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DRAFT_PREFIX[] = ".clothsim-draft-";

// Returns 0, or an errno value.
static int make_folders(const char *path) {
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof partial)
        return ENAMETOOLONG;
    int error = 0;
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        snprintf(partial, end + 1, "%s", path);
        if (mkdir(partial, 0777) != 0 && errno != EEXIST && !error)
            error = errno;
    }
    return error;
}

bool folder_open(Folder *folder, const char *path, Report *report) {
    int error = make_folders(path);
    *folder = (Folder){path, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (folder->descriptor < 0)
        return report_error(report, STATUS_OUTPUT_FAILED, "cannot use %s as the output folder: %s",
                            path, strerror(error ? error : errno));
    // The lock ends with the process, however that ends. Some network file systems have none.
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        folder_close(folder);
        return report_error(report, STATUS_OUTPUT_FAILED,
                            "another run is writing to %s; wait for it, or choose another --out",
                            path);
    }
    return true;
}

void folder_close(Folder *folder) {
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    folder->descriptor = -1;
}

int folder_read(const Folder *folder, const char *name, size_t limit, Arena *arena, Bytes *bytes) {
    const char *path = arena_format(arena, "%s/%s", folder->path, name);
    return path ? file_read(path, limit, arena, bytes) : ENOMEM;
}

bool folder_fail(const Folder *folder, const char *name, Report *report) {
    bool has_slash = folder->path[strlen(folder->path) - 1] == '/';
    return report_error(report, STATUS_OUTPUT_FAILED, "cannot write %s%s%s: %s", folder->path,
                        has_slash ? "" : "/", name, strerror(errno));
}

bool draft_open(Draft *draft, const Folder *folder, const char *name, Report *report) {
    *draft = (Draft){.folder = folder};
    snprintf(draft->name, sizeof draft->name, "%s", name);
    snprintf(draft->hidden_name, sizeof draft->hidden_name, "%s%s", DRAFT_PREFIX, draft->name);
    int descriptor = openat(folder->descriptor, draft->hidden_name,
                            O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return folder_fail(folder, name, report);
    draft->stream = fdopen(descriptor, "wb");
    if (draft->stream)
        return true;
    close(descriptor);
    unlinkat(folder->descriptor, draft->hidden_name, 0);
    return report_no_memory(report);
}

bool draft_flush(Draft *draft, Report *report) {
    return (fflush(draft->stream) == 0 && !ferror(draft->stream)) ||
           folder_fail(draft->folder, draft->name, report);
}

bool draft_publish(Draft *draft, Report *report) {
    int folder = draft->folder->descriptor;
    bool written = !ferror(draft->stream);
    written &= fclose(draft->stream) == 0;
    draft->stream = NULL;
    if (written && renameat(folder, draft->hidden_name, folder, draft->name) == 0)
        return true;
    folder_fail(draft->folder, draft->name, report);
    unlinkat(folder, draft->hidden_name, 0);
    return false;
}

void draft_discard(Draft *draft) {
    if (draft->stream) {
        fclose(draft->stream);
        draft->stream = NULL;
        unlinkat(draft->folder->descriptor, draft->hidden_name, 0);
    }
}

bool draft_is_hidden_name(const char *name) {
    return strncmp(name, DRAFT_PREFIX, sizeof DRAFT_PREFIX - 1) == 0;
}
