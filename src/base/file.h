// Reading a whole file.
#pragma once

#include "base/memory.h"

typedef struct {
    char *data;
    size_t size;
} Bytes;

// Reads a file or pipe into the arena, with a NUL after its end.
// Returns 0 or an errno value: EFBIG if it has more than `limit` bytes.
int file_read(const char *path, size_t limit, Arena *arena, Bytes *bytes);

// Passes over a UTF-8 byte order mark.
const char *text_after_mark(const char *text);
