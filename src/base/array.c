#include "base/array.h"

void *array_grow(void *items, size_t item_size, int needed, int *capacity, bool *failed) {
    int room = needed < INT32_MAX / 2 ? needed + needed / 2 + 8 : 0;
    void *moved = room > 0 ? realloc(items, (size_t)room * item_size) : NULL;
    *failed |= !moved;
    *capacity = moved ? room : *capacity;
    return moved ? moved : items;
}
