#include "batch/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIGNATURE_REACH = 4096 }; // bytes

static const char DRAFT_PREFIX[] = ".clothsim-draft-";

// Returns 0, or an errno value.
static int make_folders(const char *path) {
    char partial[PATH_MAX];
    size_t length = strlen(path);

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

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_separator(const char *folder) { return *path_name(folder) ? "/" : ""; }

static bool open_unlocked(Folder *folder, const char *path, int length, Report *report) {
    *folder = (Folder){0};
    snprintf(folder->path, sizeof folder->path, "%.*s", length, path);
    int error = length < PATH_MAX ? make_folders(folder->path) : ENAMETOOLONG;
    folder->descriptor =
        error == ENAMETOOLONG ? -1 : open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder->descriptor >= 0 ||
           report_error(report, STATUS_OUTPUT_FAILED, "cannot write into %.800s: %s", folder->path,
                        strerror(error ? error : errno));
}

bool folder_open_parent(Folder *folder, const char *path, Report *report) {
    int length = (int)(path_name(path) - path);
    return length ? open_unlocked(folder, path, length, report)
                  : open_unlocked(folder, ".", 1, report);
}

static bool open_locked(Folder *folder, const char *path, int lock, Report *report) {
    if (!open_unlocked(folder, path, (int)strlen(path), report))
        return false;
    // The lock ends with the process, however that ends. Some network file systems have none.
    if (flock(folder->descriptor, lock | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        folder->busy = true;
        folder_close(folder);
        return report_error(report, STATUS_OUTPUT_FAILED,
                            "another run is writing to %s; wait for it, or choose another --out",
                            path);
    }
    return true;
}

bool folder_open(Folder *folder, const char *path, Report *report) {
    return open_locked(folder, path, LOCK_EX, report);
}

bool folder_share(Folder *folder, const char *path, Report *report) {
    bool ok = open_locked(folder, path, LOCK_SH, report);
    folder->shared = true;
    return ok;
}

bool folder_look(Folder *folder, const char *path, Report *report) {
    *folder = (Folder){0};
    snprintf(folder->path, sizeof folder->path, "%s", path);
    folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder->descriptor >= 0 ||
           report_error(report, STATUS_BAD_INPUT, "cannot read %.800s: %s", path, strerror(errno));
}

off_t folder_file_size(const Folder *folder, const char *name) {
    struct stat about;
    return fstatat(folder->descriptor, name, &about, 0) == 0 && S_ISREG(about.st_mode)
               ? about.st_size
               : -1;
}

bool folder_remove(const Folder *folder, const char *name, Report *report) {
    return unlinkat(folder->descriptor, name, 0) == 0 || errno == ENOENT ||
           folder_fail(folder, name, report);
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

bool folder_check_free(const Folder *folder, const char *name, Report *report) {
    return faccessat(folder->descriptor, name, F_OK, AT_SYMLINK_NOFOLLOW) != 0 ||
           report_error(
               report, STATUS_OUTPUT_FAILED,
               "%s%s%s exists, and no run of clothsim-batch wrote it; move it, or add --force",
               folder->path, path_separator(folder->path), name);
}

int folder_peek(const Folder *folder, const char *name, off_t offset, Bytes part) {
    int file = openat(folder->descriptor, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return errno;
    bool placed = lseek(file, offset, offset < 0 ? SEEK_END : SEEK_SET) >= 0;
    ssize_t got = placed ? read(file, part.data, part.size) : 0;
    int error = got < 0 ? errno : got < (ssize_t)part.size ? ENOENT : 0;
    close(file);
    return error;
}

static bool is_signed(const Folder *folder, const char *name, off_t size) {
    char ends[2][SIGNATURE_REACH] = {""};
    size_t reach = size < SIGNATURE_REACH ? (size_t)size : SIGNATURE_REACH;
    return folder_peek(folder, name, 0, (Bytes){ends[0], reach}) == 0 &&
           folder_peek(folder, name, -(off_t)reach, (Bytes){ends[1], reach}) == 0 &&
           memmem(ends, sizeof ends, SIGNATURE, sizeof SIGNATURE - 1);
}

bool file_check_replaceable(const char *path, bool force, Report *report) {
    Folder folder;
    if (!folder_open_parent(&folder, path, report))
        return false;
    const char *name = path_name(path);
    struct stat about = {0};
    fstatat(folder.descriptor, name, &about, 0);
    errno = EISDIR;
    bool ok =
        (!S_ISDIR(about.st_mode) && faccessat(folder.descriptor, ".", W_OK, AT_EACCESS) == 0) ||
        folder_fail(&folder, name, report);
    ok = ok && (force || is_signed(&folder, name, about.st_size) ||
                folder_check_free(&folder, name, report));
    folder_close(&folder);
    return ok;
}

bool folder_fail(const Folder *folder, const char *name, Report *report) {
    if (errno == ENOMEM)
        return report_no_memory(report);
    return report_error(report, STATUS_OUTPUT_FAILED, "cannot write %s%s%s: %s", folder->path,
                        path_separator(folder->path), name, strerror(errno));
}

bool folder_fail_to_read(const Folder *folder, const char *name, int error, Report *report) {
    if (error == ENOMEM)
        return report_no_memory(report);
    return report_error(report, STATUS_BAD_INPUT, "cannot read %s%s%s: %s", folder->path,
                        path_separator(folder->path), name, strerror(error));
}

static Draft draft_named(const Folder *folder, const char *name) {
    Draft draft = {.folder = folder};
    snprintf(draft.name, sizeof draft.name, "%s", name);
    snprintf(draft.hidden_name, sizeof draft.hidden_name, "%s%.200s", DRAFT_PREFIX, name);
    return draft;
}

static void remove_hidden(const Draft *draft) {
    if (!draft->precious)
        unlinkat(draft->folder->descriptor, draft->hidden_name, 0);
}

static bool open_hidden(Draft *draft, int flags, Report *report) {
    int descriptor = openat(draft->folder->descriptor, draft->hidden_name,
                            flags | O_WRONLY | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return folder_fail(draft->folder, draft->name, report);
    draft->stream = fdopen(descriptor, "wb");
    if (draft->stream)
        return true;
    close(descriptor);
    remove_hidden(draft);
    return report_no_memory(report);
}

bool draft_open(Draft *draft, const Folder *folder, const char *name, Report *report) {
    *draft = draft_named(folder, name);
    uint64_t tag = 0;
    if (folder->shared && getrandom(&tag, sizeof tag, 0) > 0)
        snprintf(strchr(draft->hidden_name, '\0'), 18, "-%016" PRIx64, tag);
    remove_hidden(draft); // the ffmpeg of a killed run may still be writing to that file
    return open_hidden(draft, O_CREAT | O_EXCL, report);
}

int draft_peek(const Folder *folder, const char *name, off_t offset, Bytes part) {
    Draft draft = draft_named(folder, name);
    return folder_peek(folder,
                       folder_file_size(folder, draft.hidden_name) >= 0 ? draft.hidden_name : name,
                       offset, part);
}

bool draft_reopen(Draft *draft, const Folder *folder, const char *name, off_t size,
                  Report *report) {
    *draft = draft_named(folder, name);
    draft->precious = true;
    if (folder_file_size(folder, draft->hidden_name) < 0 &&
        renameat(folder->descriptor, name, folder->descriptor, draft->hidden_name) != 0)
        return folder_fail(folder, name, report);
    return open_hidden(draft, 0, report) &&
           (fseeko(draft->stream, size, SEEK_SET) == 0 || folder_fail(folder, name, report));
}

bool draft_flush(Draft *draft, Report *report) {
    return (fflush(draft->stream) == 0 && !ferror(draft->stream)) ||
           folder_fail(draft->folder, draft->name, report);
}

// Two runs with different folders may be given one name for a video, say.
static bool is_taken_over(const Draft *draft) {
    struct stat own, named;
    return fstat(fileno(draft->stream), &own) == 0 &&
           fstatat(draft->folder->descriptor, draft->hidden_name, &named, 0) == 0 &&
           own.st_ino != named.st_ino;
}

bool draft_publish(Draft *draft, Report *report) {
    if (is_taken_over(draft)) {
        fclose(draft->stream);
        draft->stream = NULL;
        return report_error(report, STATUS_OUTPUT_FAILED, "another run is writing %s%s%s too",
                            draft->folder->path, path_separator(draft->folder->path), draft->name);
    }
    int folder = draft->folder->descriptor;
    bool written = !ferror(draft->stream);
    written &= fclose(draft->stream) == 0;
    draft->stream = NULL;
    if (written && renameat(folder, draft->hidden_name, folder, draft->name) == 0)
        return true;
    folder_fail(draft->folder, draft->name, report);
    remove_hidden(draft);
    return false;
}

void draft_discard(Draft *draft) {
    if (draft->stream) {
        fclose(draft->stream);
        draft->stream = NULL;
        remove_hidden(draft);
    }
}

bool folder_publish(const Folder *folder, const char *name, Bytes content, Report *report) {
    Draft draft;
    if (!draft_open(&draft, folder, name, report))
        return false;
    fwrite(content.data, 1, content.size, draft.stream);
    return draft_publish(&draft, report);
}

bool file_publish(const char *path, Bytes content, Report *report) {
    Folder folder;
    bool ok = folder_open_parent(&folder, path, report) &&
              folder_publish(&folder, path_name(path), content, report);
    folder_close(&folder);
    return ok;
}

const char *draft_name_behind(const char *hidden_name) {
    size_t length = sizeof DRAFT_PREFIX - 1;
    return strncmp(hidden_name, DRAFT_PREFIX, length) == 0 ? hidden_name + length : NULL;
}
