#include "collision/primitive_names.h"

#include <stdlib.h>
#include <string.h>

typedef struct NamedPrimitive {
    PrimitiveName name;
    int number;
} NamedPrimitive;

PrimitiveName primitive_name(const CollisionMesh *mesh, int primitive) {
    PrimitiveType type = primitive_leaf(mesh, primitive)->type;
    PrimitiveName name = {primitive_object(mesh, primitive)->id, (int32_t)type + 1, {-1, -1, -1}};
    for (int k = 0; k < name.corner_count; k++)
        name.vertices[k] = mesh->point_vertices[primitive_corner(mesh, primitive, k)];
    if (type == PRIMITIVE_EDGE && edge_opposite_vertices(mesh, primitive).end[0] >= 0)
        name.vertices[2] = mesh->point_vertices[edge_opposite_vertices(mesh, primitive).end[0]];
    return name;
}

static int by_name(const void *a, const void *b) { return memcmp(a, b, sizeof(PrimitiveName)); }

PrimitiveIndex primitive_index_make(const CollisionMesh *mesh, Arena *arena) {
    PrimitiveIndex index = {ARENA_NEW(arena, NamedPrimitive, MAX_LANES * mesh->leaf_count), 0};
    if (!index.items)
        return index;
    for (int number = 0; number < MAX_LANES * mesh->leaf_count; number++) {
        if (number % MAX_LANES < primitive_leaf(mesh, number)->count)
            index.items[index.count++] = (NamedPrimitive){primitive_name(mesh, number), number};
    }
    qsort(index.items, (size_t)index.count, sizeof *index.items, by_name);
    return index;
}

int primitive_index_find(const PrimitiveIndex *index, PrimitiveName name) {
    const NamedPrimitive *found =
        bsearch(&name, index->items, (size_t)index->count, sizeof *index->items, by_name);
    return found ? found->number : -1;
}
