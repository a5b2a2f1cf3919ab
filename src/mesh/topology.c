#include "mesh/topology.h"

#include <string.h>
#include <xxhash.h>

int32_t *topology_first_equal(const void *items, int count, size_t size, Arena *arena) {
    size_t capacity = 2 * (size_t)count + 1;
    Arena scratch = {0};
    // A hash table with linear probing. It holds item indices plus 1, and 0 in an empty slot.
    int32_t *table = ARENA_NEW(&scratch, int32_t, capacity);
    arena->failed |= scratch.failed;
    int32_t *firsts = table ? ARENA_NEW(arena, int32_t, count) : NULL;
    for (int i = 0; firsts && i < count; i++) {
        const char *item = (const char *)items + (size_t)i * size;
        size_t place = XXH3_64bits(item, size) % capacity;
        while (table[place] &&
               memcmp((const char *)items + (size_t)(table[place] - 1) * size, item, size) != 0)
            place = (place + 1) % capacity;
        if (!table[place])
            table[place] = i + 1;
        firsts[i] = table[place] - 1;
    }
    arena_free(&scratch);
    return firsts;
}

int32_t *topology_twin_edges(const Mesh *mesh, Arena *arena) {
    int count = 3 * mesh->triangle_count;
    Arena scratch = {0};
    Edge *edges = ARENA_NEW(&scratch, Edge, count);
    arena->failed |= scratch.failed;
    for (int side = 0; edges && side < count; side++) {
        int start = side_vertex(mesh, side, 1);
        int end = side_vertex(mesh, side, 2);
        edges[side] = (Edge){{min_int(start, end), max_int(start, end)}};
    }
    int32_t *twin_edges = edges ? topology_first_equal(edges, count, sizeof *edges, arena) : NULL;
    for (int side = 0; twin_edges && side < count; side++) {
        if (twin_edges[side] == side)
            twin_edges[side] = -1;
        else if (twin_edges[twin_edges[side]] < 0)
            twin_edges[twin_edges[side]] = side;
    }
    arena_free(&scratch);
    return twin_edges;
}
