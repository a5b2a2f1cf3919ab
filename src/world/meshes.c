#include "world/meshes.h"

#include "formats/obj.h"
#include "formats/pc2.h"
#include "world/units.h"

static const double FARTHEST = 1e7; // m
static const size_t MAX_CACHE_BYTES = (size_t)8 << 30;

// Returns what messages about the file start with, or NULL on failure.
static const char *read_file(Assets *assets, const char *owner, const char *key, const char *file,
                             size_t limit, Arena *arena, Bytes *bytes) {
    ShortString full_key = {""};
    STRING_APPEND(full_key, "%s.%s", owner, key);
    return assets_read(assets, full_key.text, source_path(assets->source, file, assets->arena),
                       limit, arena, bytes);
}

static bool place(Float3 *points, size_t count, const MeshImport *import, const char *name,
                  Report *report) {
    for (size_t i = 0; i < count; i++) {
        Vec3 point =
            transform_point(&import->frame, vec3_scale(vec3_from(points[i]),
                                                       isnan(import->scale) ? 1 : import->scale));
        if (vec3_length(point) > FARTHEST)
            return report_error(
                report, STATUS_BAD_INPUT,
                "%s reaches %.3g m from the origin, past the limit of %g; set %s.scale", name,
                vec3_length(point), FARTHEST, import->key);
        points[i] = float3_from(point);
    }
    return true;
}

static void note_polygons(Assets *assets, const Polygons *polygons) {
    assets_note(assets, polygons->positions, (size_t)polygons->vertex_count * sizeof(Float3));
    assets_note(assets, polygons->uvs, (size_t)polygons->uv_count * sizeof(Float2));
    assets_note(assets, polygons->starts, (size_t)polygons->count * sizeof(int32_t));
    assets_note(assets, polygons->corners,
                (size_t)polygons->starts[polygons->count] * sizeof(PolygonCorner));
}

static bool build(RepairedMesh *repaired, Assets *assets, const Polygons *polygons,
                  const MeshImport *import, const char *name) {
    assets->mesh_vertices += polygons->vertex_count;
    if (assets->mesh_vertices > 2 * MAX_OBJ_VERTICES)
        return report_error(assets->report, STATUS_BAD_INPUT,
                            "%s takes the scene's meshes past the limit of %d vertices in all",
                            name, 2 * MAX_OBJ_VERTICES);
    note_polygons(assets, polygons);
    bool as_in_1_0 = assets->source->began_in_1_0;
    Vec3 up = {import->frame.x.y, import->frame.y.y, import->frame.z.y};
    if (!repair_mesh(repaired, polygons, !as_in_1_0, as_in_1_0 ? (Vec3){0} : up, assets->arena))
        return false;
    if (repaired->repairs.flat == repaired->original.triangle_count)
        return report_error(assets->report, STATUS_BAD_INPUT, "%s has no face with any area", name);
    return place(polygons->positions, (size_t)polygons->vertex_count, import, name, assets->report);
}

RepairedMesh *meshes_load(Assets *assets, const MeshImport *import) {
    if (assets->mesh_vertices > 2 * MAX_OBJ_VERTICES)
        return NULL;
    Arena scratch = {0};
    Bytes text = {0};
    Polygons polygons;
    const char *name =
        read_file(assets, import->key, "file", import->file, MAX_OBJ_BYTES, &scratch, &text);
    bool parsed = name && obj_parse(&polygons, text, name, assets->arena, assets->report);
    arena_free(&scratch);
    RepairedMesh *repaired = parsed ? ARENA_NEW(assets->arena, RepairedMesh, 1) : NULL;
    if (!repaired || !build(repaired, assets, &polygons, import, name))
        return NULL;
    units_check_mesh(repaired, import, name, assets->report);
    return repaired;
}

VertexCache meshes_load_cache(Assets *assets, const MeshImport *import, const SceneCollider *from,
                              const RepairedMesh *repaired) {
    Bytes file = {0};
    VertexCache cache;
    const char *name =
        read_file(assets, import->key, "cache", from->cache, MAX_CACHE_BYTES, assets->arena, &file);
    if (!name || !pc2_parse(&cache, file, from->cache_fps, name, assets->report))
        return (VertexCache){0};
    assets_note(assets, file.data, file.size);
    int needed = repaired->polygons.vertex_count;
    bool ok = cache.point_count == needed ||
              report_error(assets->report, STATUS_BAD_INPUT,
                           "%s has %d points; expected the %d vertices of the mesh", name,
                           cache.point_count, needed);
    if (!ok || !place(cache.poses, (size_t)needed * (size_t)cache.sample_count, import, name,
                      assets->report))
        return (VertexCache){0};
    units_check_cache(&cache, repaired, name, assets->report);
    return cache;
}
