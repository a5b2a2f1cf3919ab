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

void shape_alternate_diagonals(Mesh *grid, int columns) {
    for (int cell = 0; cell < grid->triangle_count / 2; cell++) {
        int a = grid->triangles[2 * cell].corner[0];
        if ((a % columns + a / columns) % 2 == 0) {
            grid->triangles[2 * cell] = (Triangle){{a, a + columns, a + columns + 1}};
            grid->triangles[2 * cell + 1] = (Triangle){{a, a + columns + 1, a + 1}};
        }
    }
}

bool shape_sphere(Mesh *mesh, Arena *arena, int latitudes, int longitudes) {
    if (!shape_grid(mesh, arena, longitudes + 1, latitudes + 1) ||
        !mesh_add_directions(mesh, true, arena))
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
    if (!shape_grid(mesh, arena, 2, 2) || !mesh_add_directions(mesh, true, arena))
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

bool shape_capsule(Mesh *mesh, Arena *arena, int latitudes, int longitudes, double radius,
                   double half_length) {
    int half = ceil_div(latitudes, 2);
    int columns = longitudes + 1;
    if (!shape_grid(mesh, arena, columns, 2 * half + 2) || !mesh_add_directions(mesh, true, arena))
        return false;
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        int row = vertex / columns; // the equator comes twice
        double down = 90.0 * (row <= half ? row : row - 1) / half;
        double around = 360.0 * (vertex % columns) / longitudes - 180;
        Vec3 tangent = {maths_cos(around), 0, -maths_sin(around)};
        Vec3 normal = {-maths_sin(down) * tangent.z, maths_cos(down), maths_sin(down) * tangent.x};
        mesh->positions[vertex] = float3_from(
            vec3_mul_add((Vec3){0, row <= half ? half_length : -half_length, 0}, normal, radius));
        mesh->normals[vertex] = float3_from(normal);
        mesh->tangents[vertex] = float3_from(tangent);
        mesh->bitangents[vertex] = float3_from(vec3_cross(tangent, normal));
        mesh->uvs[vertex].v =
            (float)(0.5 - mesh->positions[vertex].y / (2 * (half_length + radius)));
    }
    return true;
}

bool shape_box(Mesh *mesh, Arena *arena, Vec3 half_extents) {
    // Each face's corners, as bounds_corner numbers them, in a grid's order.
    static const int faces[6][4] = {{6, 7, 4, 5}, {3, 2, 1, 0}, {7, 3, 5, 1},
                                    {2, 6, 0, 4}, {2, 3, 6, 7}, {4, 5, 0, 1}};
    *mesh = (Mesh){.vertex_count = 24,
                   .triangle_count = 12,
                   .positions = ARENA_NEW(arena, Float3, 24),
                   .uvs = ARENA_NEW(arena, Float2, 24),
                   .triangles = ARENA_NEW(arena, Triangle, 12)};
    if (!mesh_add_directions(mesh, true, arena))
        return false;
    Bounds box = {vec3_scale(half_extents, -1), half_extents};
    for (int i = 0; i < mesh->vertex_count; i++) {
        mesh->positions[i] = float3_from(bounds_corner(box, faces[i / 4][i % 4]));
        mesh->uvs[i] = (Float2){(float)(i & 1), (float)(i >> 1 & 1)};
    }
    for (int a = 0; a < mesh->vertex_count; a += 4) {
        mesh->triangles[a / 2] = (Triangle){{a, a + 2, a + 1}};
        mesh->triangles[a / 2 + 1] = (Triangle){{a + 1, a + 2, a + 3}};
    }
    mesh_update_normals(mesh);
    return true;
}
