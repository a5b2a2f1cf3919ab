#include "store/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DRAFT_PREFIX[] = ".clothsim-draft-";

static AtomicFile draft_named(const Folder *folder, const char *name) {
    AtomicFile draft = {.folder = folder};
    snprintf(draft.name, sizeof draft.name, "%s", name);
    snprintf(draft.hidden_name, sizeof draft.hidden_name, "%s%.200s", DRAFT_PREFIX, name);
    return draft;
}

static void remove_hidden(const AtomicFile *draft) {
    if (!draft->precious)
        unlinkat(draft->folder->descriptor, draft->hidden_name, 0);
}

static bool open_hidden(AtomicFile *draft, int flags, Report *report) {
    int descriptor = openat(draft->folder->descriptor, draft->hidden_name,
                            flags | O_RDWR | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return folder_fail(draft->folder, draft->name, report);
    draft->stream = fdopen(descriptor, "wb");
    if (draft->stream)
        return true;
    close(descriptor);
    remove_hidden(draft);
    return report_no_memory(report);
}

bool atomic_file_open(AtomicFile *draft, const Folder *folder, const char *name, Report *report) {
    *draft = draft_named(folder, name);
    uint64_t tag = 0;
    if (folder->shared && getrandom(&tag, sizeof tag, 0) > 0)
        snprintf(strchr(draft->hidden_name, '\0'), 18, "-%016" PRIx64, tag);
    remove_hidden(draft); // the ffmpeg of a killed run may still be writing to that file
    return open_hidden(draft, O_CREAT | O_EXCL, report);
}

int atomic_file_peek(const Folder *folder, const char *name, off_t offset, Bytes part) {
    AtomicFile draft = draft_named(folder, name);
    return folder_peek(folder,
                       folder_file_size(folder, draft.hidden_name) >= 0 ? draft.hidden_name : name,
                       offset, part);
}

bool atomic_file_reopen(AtomicFile *draft, const Folder *folder, const char *name, off_t size,
                        Report *report) {
    *draft = draft_named(folder, name);
    draft->precious = true;
    if (folder_file_size(folder, draft->hidden_name) < 0 &&
        renameat(folder->descriptor, name, folder->descriptor, draft->hidden_name) != 0)
        return folder_fail(folder, name, report);
    return open_hidden(draft, 0, report) &&
           (fseeko(draft->stream, size, SEEK_SET) == 0 || folder_fail(folder, name, report));
}

bool atomic_file_flush(AtomicFile *draft, Report *report) {
    return (fflush(draft->stream) == 0 && !ferror(draft->stream)) ||
           folder_fail(draft->folder, draft->name, report);
}

// Two runs with different folders may be given one name for a video, say.
static bool is_taken_over(const AtomicFile *draft) {
    struct stat own, named;
    return fstat(fileno(draft->stream), &own) == 0 &&
           fstatat(draft->folder->descriptor, draft->hidden_name, &named, 0) == 0 &&
           own.st_ino != named.st_ino;
}

// Each of these sets errno on failure.
static bool enter_in_ledger(AtomicFile *draft) {
    if (!draft->folder->keeps_ledger)
        return true;
    if (draft->fingerprint.size == 0 &&
        (errno = fingerprint_take(fileno(draft->stream), draft->name, &draft->fingerprint)) != 0)
        return false;
    return ledger_append(draft->folder, draft->name, draft->fingerprint);
}

// Unsynced, a power cut could leave an empty file in the place of a good one.
static bool sync_if_replacing(const AtomicFile *draft) {
    return !draft->folder->durable || folder_file_size(draft->folder, draft->name) < 0 ||
           fsync(fileno(draft->stream)) == 0;
}

bool atomic_file_commit(AtomicFile *draft, Report *report) {
    if (is_taken_over(draft)) {
        fclose(draft->stream);
        draft->stream = NULL;
        return report_error(report, STATUS_OUTPUT_FAILED, "another run is writing %s%s%s too",
                            draft->folder->path, path_separator(draft->folder->path), draft->name);
    }
    int folder = draft->folder->descriptor;
    bool written = fflush(draft->stream) == 0 && !ferror(draft->stream) && enter_in_ledger(draft) &&
                   sync_if_replacing(draft);
    written &= fclose(draft->stream) == 0;
    draft->stream = NULL;
    if (written && renameat(folder, draft->hidden_name, folder, draft->name) == 0)
        return true;
    folder_fail(draft->folder, draft->name, report);
    remove_hidden(draft);
    return false;
}

void atomic_file_discard(AtomicFile *draft) {
    if (draft->stream) {
        fclose(draft->stream);
        draft->stream = NULL;
        remove_hidden(draft);
    }
}

bool folder_publish(const Folder *folder, const char *name, Bytes content, Report *report) {
    AtomicFile draft;
    if (!atomic_file_open(&draft, folder, name, report))
        return false;
    fwrite(content.data, 1, content.size, draft.stream);
    return atomic_file_commit(&draft, report);
}

bool folder_publish_ledger(const Folder *folder, const char *name, const Ledger *ledger,
                           Report *report) {
    AtomicFile draft;
    if (!atomic_file_open(&draft, folder, name, report))
        return false;
    ledger_print(ledger, draft.stream);
    return atomic_file_commit(&draft, report);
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
