#include "store/seal.h"

#include "image/image.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { SIGNATURE_REACH = 4096 }; // bytes from either end

static off_t covered_bytes(off_t size) { return size > SEAL_REACH ? size - SEAL_REACH : 0; }

static Seal seal_of(uint64_t hash, off_t size) {
    Seal seal;
    snprintf(seal.text, sizeof seal.text, SIGNATURE "#%016" PRIx64, hash + (uint64_t)size);
    return seal;
}

int seal_for_file(int descriptor, off_t size, Seal *seal) {
    uint64_t hash = 0;
    int error = file_hash(descriptor, 0, covered_bytes(size), &hash);
    *seal = seal_of(hash, size);
    return error;
}

int seal_check(int descriptor, bool *intact) {
    off_t size = lseek(descriptor, 0, SEEK_END);
    char end[SEAL_REACH] = "";
    Seal seal = {""};
    int error = pread(descriptor, end, sizeof end, covered_bytes(size)) < 0
                    ? errno
                    : seal_for_file(descriptor, size, &seal);
    *intact = !error && memmem(end, sizeof end, seal.text, SEAL_LENGTH);
    return error;
}

Bytes seal_png(Bytes png) {
    if (!png.data)
        return png;
    off_t size = (off_t)png.size + PNG_COMMENT_OVERHEAD + SEAL_LENGTH;
    return image_add_png_comment(
        png, seal_of(XXH3_64bits(png.data, (size_t)covered_bytes(size)), size).text);
}

static bool check_ours(const Folder *folder, const char *name, off_t size, Report *report) {
    char ends[2][SIGNATURE_REACH] = {""};
    size_t reach = size < SIGNATURE_REACH ? (size_t)size : SIGNATURE_REACH;
    if (folder_peek(folder, name, 0, (Bytes){ends[0], reach}) != 0 ||
        folder_peek(folder, name, -(off_t)reach, (Bytes){ends[1], reach}) != 0 ||
        !memmem(ends, sizeof ends, SIGNATURE, strlen(SIGNATURE)))
        return folder_check_free(folder, name, report);
    if (!memmem(ends, sizeof ends, SIGNATURE "#", strlen(SIGNATURE "#")))
        return true;
    bool intact = false;
    int descriptor = openat(folder->descriptor, name, O_RDONLY | O_CLOEXEC);
    int error = descriptor < 0 ? errno : seal_check(descriptor, &intact);
    if (descriptor >= 0)
        close(descriptor);
    if (error)
        return folder_fail_to_read(folder, name, error, report);
    return intact || folder_refuse_changed(folder, name, 1, report);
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
    ok = ok && (force || check_ours(&folder, name, about.st_size, report));
    folder_close(&folder);
    return ok;
}
