#include "mesh/split_vertices.h"

#include "mesh/topology.h"

static const double SHARP_COSINE = 0.6; // an edge is sharp if its faces differ by over 53°

// Corners with the same key become one vertex.
typedef struct {
    int32_t group; // a union-find parent; the corners of a group share a normal
    Float2 uv;
} Key;

static int find_group(Key *keys, int corner) {
    while (keys[corner].group != corner)
        corner = keys[corner].group = keys[keys[corner].group].group;
    return corner;
}

static void merge(Key *keys, int a, int b) {
    a = find_group(keys, a);
    b = find_group(keys, b);
    keys[max_int(a, b)].group = min_int(a, b);
}

static int corner_at(const Mesh *mesh, int triangle, int vertex) {
    const int32_t *corner = mesh->triangles[triangle].corner;
    return 3 * triangle + (corner[0] == vertex ? 0 : corner[1] == vertex ? 1 : 2);
}

static void group_corners(const RepairedMesh *repaired, bool sharp, Key *keys) {
    const Mesh *mesh = &repaired->welded;
    int count = 3 * mesh->triangle_count;
    for (int corner = 0; corner < count; corner++)
        keys[corner] = (Key){corner, repaired->uvs[corner]};
    for (int side = 0; side < count; side++) {
        int other = repaired->twin_edges[side];
        if (other < 0 || side_vertex(mesh, side, 1) != side_vertex(mesh, other, 2) ||
            (sharp && vec3_dot(vec3_unit(mesh_area_vector(mesh, side / 3)),
                               vec3_unit(mesh_area_vector(mesh, other / 3))) < SHARP_COSINE))
            continue;
        for (int end = 1; end <= 2; end++) {
            int vertex = side_vertex(mesh, side, end);
            merge(keys, corner_at(mesh, side / 3, vertex), corner_at(mesh, other / 3, vertex));
        }
    }
    for (int corner = 0; corner < count; corner++)
        keys[corner].group = find_group(keys, corner);
}

static bool fill(const RepairedMesh *repaired, const Key *keys, const int32_t *firsts,
                 RenderMesh *render_mesh, Arena *arena) {
    int count = 3 * repaired->welded.triangle_count;
    Mesh *mesh = &render_mesh->mesh;
    *mesh = (Mesh){.triangle_count = repaired->welded.triangle_count};
    for (int corner = 0; corner < count; corner++)
        mesh->vertex_count += firsts[corner] == corner;
    mesh->positions = ARENA_NEW(arena, Float3, mesh->vertex_count);
    mesh->uvs = ARENA_NEW(arena, Float2, mesh->vertex_count);
    mesh->normal_of = ARENA_NEW(arena, int32_t, mesh->vertex_count);
    mesh->triangles = ARENA_NEW(arena, Triangle, mesh->triangle_count);
    render_mesh->source = ARENA_NEW(arena, int32_t, mesh->vertex_count);
    for (int corner = 0, made = 0; !arena->failed && corner < count; corner++) {
        int vertex = firsts[corner] == corner ? made++ : side_vertex(mesh, firsts[corner], 0);
        mesh->triangles[corner / 3].corner[corner % 3] = vertex;
        mesh->normal_of[vertex] = side_vertex(mesh, keys[corner].group, 0);
        mesh->uvs[vertex] = keys[corner].uv;
        render_mesh->source[vertex] = side_vertex(&repaired->welded, corner, 0);
        mesh->positions[vertex] = repaired->welded.positions[render_mesh->source[vertex]];
    }
    return !arena->failed;
}

bool split_vertices(const RepairedMesh *repaired, bool sharp, RenderMesh *render_mesh,
                    Arena *arena) {
    Arena scratch = {0};
    int count = 3 * repaired->welded.triangle_count;
    Key *keys = ARENA_NEW(&scratch, Key, count);
    if (keys)
        group_corners(repaired, sharp, keys);
    const int32_t *firsts = keys ? topology_first_equal(keys, count, sizeof *keys, &scratch) : NULL;
    bool ok = firsts && fill(repaired, keys, firsts, render_mesh, arena);
    arena_free(&scratch);
    arena->failed |= !ok;
    return ok;
}
