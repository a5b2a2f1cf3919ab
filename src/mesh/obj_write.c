#include "mesh/obj.h"

bool obj_from_mesh(Polygons *polygons, const Mesh *mesh, Arena *arena) {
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

// Nine digits read back as the same float.
void obj_write_vertex(FILE *file, Float3 position) {
    fprintf(file, "v %.9g %.9g %.9g\n", position.x, position.y, position.z);
}

void obj_write_polygons(FILE *file, const Polygons *polygons, const int32_t *numbers,
                        int earlier_uvs) {
    for (int i = 0; i < polygons->uv_count; i++)
        fprintf(file, "vt %.7g %.7g\n", polygons->uvs[i].u, polygons->uvs[i].v);
    for (int i = 0; i < polygons->count; i++) {
        fputc('f', file);
        for (int k = polygons->starts[i]; k < polygons->starts[i + 1]; k++) {
            PolygonCorner corner = polygons->corners[k];
            fprintf(file, corner.uv < 0 ? " %d" : " %d/%d", numbers[corner.vertex] + 1,
                    earlier_uvs + corner.uv + 1);
        }
        fputc('\n', file);
    }
}
