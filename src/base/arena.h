// Arenas: checked allocation for things that are all freed together.
#pragma once

#include "base/report.h"

#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

// An arena starts as all zeros. It remembers a failure, so one check can follow many allocations.
typedef struct {
    struct ArenaBlock *blocks;
    bool failed;
} Arena;

// Returns zeroed memory that starts on a cache line, or NULL if memory ran out.
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, (size_t)(count), sizeof(Type)))

// Likewise, with a copy of the items.
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
#define ARENA_COPY(arena, items, count) arena_copy(arena, items, (size_t)(count), sizeof *(items))

PRINTF_LIKE(2) char *arena_format(Arena *arena, const char *format, ...);

void arena_free(Arena *arena);
