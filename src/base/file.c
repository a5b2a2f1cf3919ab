#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static int read_stream(FILE *file, size_t limit, Arena *arena, Bytes *bytes) {
    struct stat about;
    if (fstat(fileno(file), &about) != 0)
        return errno;
    if (S_ISDIR(about.st_mode))
        return EISDIR;
    // A pipe has no size. Pages that are never filled cost nothing.
    size_t expected = S_ISREG(about.st_mode) ? (size_t)about.st_size : limit;
    if (expected > limit)
        return EFBIG;
    bytes->data = arena_alloc(arena, expected + 2, 1);
    if (!bytes->data)
        return ENOMEM;
    bytes->size = fread(bytes->data, 1, expected + 1, file);
    if (ferror(file))
        return errno;
    return bytes->size > limit ? EFBIG : 0;
}

int file_read(const char *path, size_t limit, Arena *arena, Bytes *bytes) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return errno;
    int error = read_stream(file, limit, arena, bytes);
    fclose(file);
    return error;
}

const char *text_after_mark(const char *text) {
    return text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}
