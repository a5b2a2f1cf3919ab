// A counting sort.
#pragma once

#include "base/arena.h"

// The numbers of the items with key k are from items[starts[k]] up to items[starts[k + 1]], rising.
typedef struct {
    int32_t *starts, *items;
} Buckets;

// Keys are from 0 up to `key_count`. Does nothing if the arena has failed, or fails.
Buckets buckets_make(const int32_t *keys, int count, int key_count, Arena *arena);
