#include "base/buckets.h"

Buckets buckets_make(const int32_t *keys, int count, int key_count, Arena *arena) {
    Buckets groups = {ARENA_NEW(arena, int32_t, key_count + 2), ARENA_NEW(arena, int32_t, count)};
    if (arena->failed)
        return groups;
    for (int i = 0; i < count; i++)
        groups.starts[keys[i] + 2]++;
    for (int key = 2; key <= key_count; key++)
        groups.starts[key] += groups.starts[key - 1];
    for (int i = 0; i < count; i++)
        groups.items[groups.starts[keys[i] + 1]++] = i;
    return groups;
}
