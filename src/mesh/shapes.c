#include "mesh/shapes.h"

#include "base/maths.h"

bool shape_grid(Mesh *mesh, Arena *arena, int columns, int rows) {
    *mesh =
        (Mesh){.vertex_count = columns * rows, .triangle_count = 2 * (columns - 1) * (rows - 1)};
    mesh->positions = ARENA_NEW(arena, Float3, mesh->vertex_count);
    mesh->uvs = ARENA_NEW(arena, Float2, mesh->vertex_count);
    mesh->triangles = ARENA_NEW(arena, Triangle, mesh->triangle_count);
    if (arena->failed)
        return false;
    Triangle *triangle = mesh->triangles;
    for (int j = 0; j < rows; j++) {
        for (int i = 0; i < columns; i++) {
            int a = j * columns + i;
            mesh->uvs[a] = (Float2){(float)i / (float)(columns - 1), (float)j / (float)(rows - 1)};
            if (i + 1 < columns && j + 1 < rows) {
                *triangle++ = (Triangle){{a, a + columns, a + 1}};
                *triangle++ = (Triangle){{a + 1, a + columns, a + columns + 1}};
            }
        }
    }
    return true;
}

static bool add_directions(Mesh *mesh, Arena *arena) {
    mesh->normals = ARENA_NEW(arena, Float3, mesh->vertex_count);
    mesh->tangents = ARENA_NEW(arena, Float3, mesh->vertex_count);
    mesh->bitangents = ARENA_NEW(arena, Float3, mesh->vertex_count);
    return !arena->failed;
}

bool shape_sphere(Mesh *mesh, Arena *arena, int latitudes, int longitudes) {
    if (!shape_grid(mesh, arena, longitudes + 1, latitudes + 1) || !add_directions(mesh, arena))
        return false;
    int vertex = 0;
    for (int j = 0; j <= latitudes; j++) {
        double radius = maths_sin(180.0 * j / latitudes);
        double height = maths_cos(180.0 * j / latitudes);
        for (int i = 0; i <= longitudes; i++, vertex++) {
            // The seam is at the back, toward -z.
            double sine = maths_sin(360.0 * i / longitudes - 180);
            double cosine = maths_cos(360.0 * i / longitudes - 180);
            mesh->positions[vertex] = float3_from((Vec3){radius * sine, height, radius * cosine});
            mesh->normals[vertex] = mesh->positions[vertex];
            mesh->tangents[vertex] = float3_from((Vec3){cosine, 0, -sine});
            mesh->bitangents[vertex] = float3_from((Vec3){height * sine, -radius, height * cosine});
        }
    }
    return true;
}

bool shape_square(Mesh *mesh, Arena *arena, Float2 uv_centre, float uv_scale) {
    if (!shape_grid(mesh, arena, 2, 2) || !add_directions(mesh, arena))
        return false;
    for (int i = 0; i < mesh->vertex_count; i++) {
        Float3 position = {2 * mesh->uvs[i].u - 1, 0, 2 * mesh->uvs[i].v - 1};
        mesh->positions[i] = position;
        mesh->uvs[i] =
            (Float2){uv_centre.u + position.x * uv_scale, uv_centre.v + position.z * uv_scale};
    }
    mesh_update_normals(mesh);
    return true;
}
