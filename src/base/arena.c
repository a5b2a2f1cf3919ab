#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#endif

enum { CACHE_LINE = 64 };

struct ArenaBlock {
    struct ArenaBlock *next;
};

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    // calloc leaves large blocks unmapped until they are touched, which aligned_alloc and memset
    // would not.
    bool fits = size == 0 || count < (SIZE_MAX - CACHE_LINE) / size;
    struct ArenaBlock *block = fits ? calloc(1, count * size + CACHE_LINE) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    size_t slack = (uintptr_t)block % CACHE_LINE;
    char *start = (char *)block + (CACHE_LINE - slack);
    // Under AddressSanitizer, the alignment slack would otherwise hide an overrun.
    ASAN_POISON_MEMORY_REGION(start + count * size, slack);
    return start;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    return copy && count > 0 ? memcpy(copy, items, count * size) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_alloc(arena, size, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void arena_free(Arena *arena) {
    // The arena itself may live in one of its blocks.
    struct ArenaBlock *block = arena->blocks;
    *arena = (Arena){0};
    while (block) {
        struct ArenaBlock *next = block->next;
        free(block);
        block = next;
    }
}
