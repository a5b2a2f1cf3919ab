#include "export/glb_mesh.h"

#include "mesh/topology.h"

typedef struct {
    int32_t vertex; // as the file numbers it
    Float2 uv;
} Corner;

// The polygon's own vertex among those that are welded to one.
static int32_t vertex_in_polygon(const RepairedMesh *repaired, int polygon, int welded) {
    const PolygonCorner *corner = repaired->polygons.corners + repaired->polygons.starts[polygon];
    while (repaired->weld_map[corner->vertex] != welded)
        corner++;
    return corner->vertex;
}

// Numbers a drawn mesh's vertices as its file does. `firsts` has each corner's first equal.
static void renumber(GlbMesh *result, const RepairedMesh *repaired, const Corner *corners,
                     const int32_t *firsts, bool *is_taken, Arena *arena) {
    Mesh *mesh = &result->base;
    int count = mesh->vertex_count = repaired->original.vertex_count;
    int room = count;
    for (int i = 0; i < 3 * mesh->triangle_count; i++)
        room += firsts[i] == i;
    int32_t *source = ARENA_NEW(arena, int32_t, room);
    mesh->uvs = ARENA_NEW(arena, Float2, room);
    mesh->normal_of = ARENA_NEW(arena, int32_t, room);
    mesh->triangles = ARENA_NEW(arena, Triangle, mesh->triangle_count);
    result->source = source;
    if (arena->failed)
        return;
    for (int i = 0; i < count; i++)
        source[i] = i;
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        int own = corners[i].vertex;
        int vertex = firsts[i] != i  ? side_vertex(mesh, firsts[i], 0)
                     : is_taken[own] ? mesh->vertex_count++
                                     : own;
        is_taken[own] = true;
        source[vertex] = own;
        mesh->uvs[vertex] = corners[i].uv;
        mesh->triangles[i / 3].corner[i % 3] = vertex;
    }
    for (int i = 0; i < mesh->vertex_count; i++)
        mesh->normal_of[i] = repaired->weld_map[source[i]] < 0 ? i : repaired->weld_map[source[i]];
}

static void take_file_order(GlbMesh *result, const RenderMesh *drawn, const RepairedMesh *repaired,
                            Arena *arena) {
    Arena scratch = {0};
    int count = 3 * drawn->mesh.triangle_count;
    Corner *corners = ARENA_NEW(&scratch, Corner, count);
    bool *is_taken = ARENA_NEW(&scratch, bool, repaired->original.vertex_count);
    for (int i = 0; corners && i < count; i++) {
        int vertex = side_vertex(&drawn->mesh, i, 0);
        corners[i] =
            (Corner){vertex_in_polygon(repaired, drawn->polygon_of[i / 3], drawn->source[vertex]),
                     drawn->mesh.uvs[vertex]};
    }
    const int32_t *firsts =
        scratch.failed ? NULL : topology_first_equal(corners, count, sizeof *corners, &scratch);
    if (firsts)
        renumber(result, repaired, corners, firsts, is_taken, arena);
    arena->failed |= !firsts;
    arena_free(&scratch);
}

// glTF wants a unit normal even where there is no surface.
static void fill_in_normals(Mesh *mesh) {
    for (Float3 *normal = mesh->normals; normal < mesh->normals + mesh->vertex_count; normal++)
        *normal = fabsf(float3_dot(*normal, *normal) - 1) < 1e-4F ? *normal : (Float3){0, 1, 0};
}

static void pose_mesh(Mesh *mesh, const int32_t *source, InterpolatedPose pose) {
    for (int i = 0; i < mesh->vertex_count; i++)
        mesh->positions[i] = float3_from(interpolated_point(&pose, source ? source[i] : i));
    mesh_update_normals(mesh);
    fill_in_normals(mesh);
}

static Mesh with_own_pose(Mesh mesh, Arena *arena) {
    mesh.positions = ARENA_NEW(arena, Float3, mesh.vertex_count);
    mesh_add_directions(&mesh, false, arena);
    return mesh;
}

static void scale_uvs(const Mesh *mesh, const Float2 *given, const World *world,
                      const DrawnObject *object) {
    for (int i = 0, side = 0; i < object->drawn.submesh_count; i++) {
        Float2 scale = world->draw_list.items[object->first_item + i].material.uv_scale;
        for (int k = 0; k < 3 * object->drawn.submeshes[i].triangle_count; k++, side++) {
            int vertex = side_vertex(mesh, side, 0);
            mesh->uvs[vertex] = (Float2){scale.u * given[vertex].u, scale.v * given[vertex].v};
        }
    }
}

static void make_mesh(GlbMesh *result, const World *world, int index, Arena *arena) {
    const DrawnObject *object = &world->objects[index];
    const Collider *collider = object->collider;
    const MeshFile *file = collider ? NULL : world->cloth_sources[index].file;
    *result = (GlbMesh){object->drawn.mesh, .source = object->drawn.source};
    if (file)
        take_file_order(result, &object->drawn, &file->repaired, arena);
    Mesh given = result->base;
    Mesh *base = &result->base;
    *base = with_own_pose(given, arena);
    base->uvs = ARENA_NEW(arena, Float2, base->vertex_count);
    bool deforms = !collider || animated_mesh_deforms(&collider->core);
    if (deforms)
        result->posed = with_own_pose(given, arena);
    if (arena->failed)
        return;
    scale_uvs(base, given.uvs, world, object);
    if (deforms) {
        pose_mesh(base, result->source,
                  still_pose(collider ? collider->core.mesh.positions
                                      : world->cloth.positions + object->first_vertex));
        return;
    }
    memcpy(base->positions, given.positions, (size_t)base->vertex_count * sizeof(Float3));
    memcpy(base->normals, given.normals, (size_t)base->vertex_count * sizeof(Float3));
    fill_in_normals(base);
}

GlbMesh *glb_meshes_make(const World *world, Arena *arena) {
    GlbMesh *meshes = ARENA_NEW(arena, GlbMesh, world->object_count);
    for (int i = 0; i < world->object_count && !arena->failed; i++)
        make_mesh(&meshes[i], world, i, arena);
    return arena->failed ? NULL : meshes;
}

void glb_mesh_make_target(GlbMesh *mesh, InterpolatedPose pose, Float3 *target) {
    int count = mesh->posed.vertex_count;
    pose_mesh(&mesh->posed, mesh->source, pose);
    for (int i = 0; i < count; i++) {
        target[i] = float3_sub(mesh->posed.positions[i], mesh->base.positions[i]);
        target[count + i] = float3_sub(mesh->posed.normals[i], mesh->base.normals[i]);
    }
}
