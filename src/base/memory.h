// Checked allocation: arenas for what lives and dies together, and lists that grow.
#pragma once

#include "base/report.h"

#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Starts as all zeros. A failure is remembered, so one check can follow many allocations.
typedef struct {
    struct ArenaBlock *blocks;
    bool failed;
} Arena;

// Zeroed memory that starts on a cache line, or NULL.
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, (size_t)(count), sizeof(Type)))

PRINTF_LIKE(2) char *arena_format(Arena *arena, const char *format, ...);

void arena_free(Arena *arena);

// Starts as all zeros.
typedef struct {
    int32_t *items;
    size_t count;
    size_t capacity;
} IntList;

bool list_grow(IntList *list, size_t extra);
void list_free(IntList *list);

// Makes room for `extra` more items. False if memory ran out.
static inline bool list_reserve(IntList *list, size_t extra) {
    return list->count + extra <= list->capacity || list_grow(list, extra);
}

// The same for items of any one type. Starts as all zeros.
typedef struct {
    void *items;
    int count, capacity;
    bool failed; // memory ran out
} Pile;

// Room for one more item, which is not cleared; or NULL.
void *pile_add(Pile *pile, size_t size);
void pile_free(Pile *pile);

// Adds a compound literal, if there is memory for it.
#define PILE_PUSH(pile, Type, ...)                                                                 \
    do {                                                                                           \
        Type *place_ = pile_add(pile, sizeof(Type));                                               \
        if (place_)                                                                                \
            *place_ = __VA_ARGS__;                                                                 \
    } while (0)
