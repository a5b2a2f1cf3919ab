// Disjoint sets (union-find) in an array of parents. A set's root is its lowest member.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

// Each item starts in a set of its own. Returns NULL if memory ran out.
static inline int32_t *sets_new(int count, Arena *arena) {
    int32_t *parents = ARENA_NEW(arena, int32_t, count);
    for (int i = 0; parents && i < count; i++)
        parents[i] = i;
    return parents;
}

static inline int32_t sets_find(int32_t *parents, int32_t item) {
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

static inline void sets_join(int32_t *parents, int32_t a, int32_t b) {
    a = sets_find(parents, a);
    b = sets_find(parents, b);
    parents[max_int(a, b)] = min_int(a, b);
}

// Replaces each parent by the number of its set, and returns how many sets there are. An item whose
// parent is -1 is in none, and stays so.
static inline int sets_number(int32_t *parents, int count) {
    int sets = 0;
    for (int i = 0; i < count; i++) {
        if (parents[i] >= 0)
            parents[i] = parents[i] == i ? sets++ : parents[parents[i]];
    }
    return sets;
}
