// Groups items by an integer key, with a counting sort.
#pragma once

#include "base/arena.h"

// The indices of the items with key k are items[starts[k]] up to items[starts[k + 1]], in rising
// order.
typedef struct {
    int32_t *starts, *items;
} Buckets;

// Keys are from 0 to `key_count` - 1. Check the arena afterwards: if it has failed, nothing was
// sorted.
Buckets buckets_make(const int32_t *keys, int count, int key_count, Arena *arena);
