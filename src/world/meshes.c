// Loads and places the meshes and point caches that a scene names.
#include "world/build.h"

static const double FARTHEST = 1e7; // m
static const size_t MAX_CACHE_BYTES = (size_t)8 << 30;

// Returns what messages about the file start with, or NULL on failure.
static const char *read_file(Assets *assets, const char *owner, const char *key, const char *file,
                             size_t limit, Arena *arena, Bytes *bytes) {
    Phrase full_key = {""};
    PHRASE_ADD(full_key, "%s.%s", owner, key);
    return assets_read(assets, full_key.text, source_path(assets->source, file, assets->arena),
                       limit, arena, bytes);
}

static bool place(Float3 *points, size_t count, const Placing *placing, const char *name,
                  Report *report) {
    for (size_t i = 0; i < count; i++) {
        Vec3 point =
            rigid_apply(&placing->frame, vec3_scale(vec3_from(points[i]),
                                                    isnan(placing->scale) ? 1 : placing->scale));
        if (vec3_length(point) > FARTHEST)
            return report_error(
                report, STATUS_BAD_INPUT,
                "%s reaches %.3g m from the origin, past the limit of %g; set %s.scale", name,
                vec3_length(point), FARTHEST, placing->key);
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

static bool build(Surface *surface, Assets *assets, const Polygons *polygons,
                  const Placing *placing, const char *name) {
    assets->mesh_vertices += polygons->vertex_count;
    if (assets->mesh_vertices > 2 * MAX_OBJ_VERTICES)
        return report_error(assets->report, STATUS_BAD_INPUT,
                            "%s takes the scene's meshes past the limit of %d vertices in all",
                            name, 2 * MAX_OBJ_VERTICES);
    note_polygons(assets, polygons);
    if (!surface_build(surface, polygons, !assets->source->began_in_1_0, assets->arena))
        return false;
    if (surface->repairs.flat == surface->filed.triangle_count)
        return report_error(assets->report, STATUS_BAD_INPUT, "%s has no face with any area", name);
    return place(polygons->positions, (size_t)polygons->vertex_count, placing, name,
                 assets->report);
}

Surface *meshes_load(Assets *assets, const Placing *placing) {
    if (assets->mesh_vertices > 2 * MAX_OBJ_VERTICES)
        return NULL;
    Arena scratch = {0};
    Bytes text = {0};
    Polygons polygons;
    const char *name =
        read_file(assets, placing->key, "file", placing->file, MAX_OBJ_BYTES, &scratch, &text);
    bool parsed = name && obj_parse(&polygons, text, name, assets->arena, assets->report);
    arena_free(&scratch);
    Surface *surface = parsed ? ARENA_NEW(assets->arena, Surface, 1) : NULL;
    if (!surface || !build(surface, assets, &polygons, placing, name))
        return NULL;
    units_check_mesh(surface, placing, name, assets->report);
    return surface;
}

PointCache meshes_load_cache(Assets *assets, const Placing *placing, const SceneCollider *from,
                             const Surface *surface) {
    Bytes file = {0};
    PointCache cache;
    const char *name = read_file(assets, placing->key, "cache", from->cache, MAX_CACHE_BYTES,
                                 assets->arena, &file);
    if (!name || !pc2_parse(&cache, file, from->cache_fps, name, assets->report))
        return (PointCache){0};
    assets_note(assets, file.data, file.size);
    int needed = surface->polygons.vertex_count;
    bool ok = cache.point_count == needed ||
              report_error(assets->report, STATUS_BAD_INPUT,
                           "%s has %d points; expected the %d vertices of the mesh", name,
                           cache.point_count, needed);
    if (!ok || !place(cache.poses, (size_t)needed * (size_t)cache.sample_count, placing, name,
                      assets->report))
        return (PointCache){0};
    units_check_cache(&cache, surface, name, assets->report);
    return cache;
}
