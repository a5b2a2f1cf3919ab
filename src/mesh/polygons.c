#include "mesh/polygons.h"

bool polygons_from_mesh(Polygons *polygons, const Mesh *mesh, Arena *arena) {
    *polygons = (Polygons){
        .vertex_count = mesh->vertex_count,
        .uv_count = mesh->vertex_count,
        .count = mesh->triangle_count,
        .positions = mesh->positions,
        .uvs = ARENA_NEW(arena, Float2, mesh->vertex_count),
        .starts = ARENA_NEW(arena, int32_t, mesh->triangle_count + 1),
        .corners = ARENA_NEW(arena, PolygonCorner, 3 * mesh->triangle_count),
    };
    if (arena->failed)
        return false;
    for (int i = 0; i < mesh->vertex_count; i++)
        polygons->uvs[i] = (Float2){mesh->uvs[i].u, 1 - mesh->uvs[i].v};
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        int vertex = mesh->triangles[i / 3].corner[i % 3];
        polygons->corners[i] = (PolygonCorner){vertex, vertex};
        polygons->starts[i / 3 + 1] = i + 1;
    }
    return true;
}
