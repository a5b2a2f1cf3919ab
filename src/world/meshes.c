#include "world/meshes.h"

#include "formats/garment_code.h"
#include "formats/gltf.h"
#include "formats/mtl.h"
#include "formats/obj.h"
#include "formats/pc2.h"
#include "world/example_files.h"
#include "world/names.h"
#include "world/units.h"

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
        if (vec3_length(point) > FARTHEST_VERTEX)
            return report_error(
                report, STATUS_BAD_INPUT,
                "%s reaches %.3g m from the origin, past the limit of %g; set %s.scale", name,
                vec3_length(point), FARTHEST_VERTEX, import->key);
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
    if (assets->mesh_vertices > 2 * MAX_MODEL_VERTICES)
        return report_error(assets->report, STATUS_BAD_INPUT,
                            "%s takes the scene's meshes past the limit of %d vertices in all",
                            name, 2 * MAX_MODEL_VERTICES);
    note_polygons(assets, polygons);
    bool as_in_1_0 = assets->source->began_in_1_0;
    Vec3 up = {import->frame.x.y, import->frame.y.y, import->frame.z.y};
    if (!repair_mesh(repaired, polygons, !as_in_1_0, as_in_1_0 ? (Vec3){0} : up, assets->arena))
        return false;
    if (repaired->repairs.flat == repaired->original.triangle_count)
        return report_error(assets->report, STATUS_BAD_INPUT, "%s has no face with any area", name);
    return place(polygons->positions, (size_t)polygons->vertex_count, import, name, assets->report);
}

// Returns false, and says how to convert the file, if it is in a common format that is not read.
static bool check_format(const MeshImport *import, Report *report) {
    static const char *const formats[][2] = {
        {".fbx", "FBX"},  {".usd", "USD"},      {".usda", "USD"},    {".usdc", "USD"},
        {".usdz", "USD"}, {".abc", "Alembic"},  {".dae", "Collada"}, {".ply", "PLY"},
        {".stl", "STL"},  {".blend", "Blender"}};
    for (int i = 0; i < COUNT_OF(formats); i++) {
        if (path_ends_with(import->file, formats[i][0]))
            return report_error(report, STATUS_BAD_INPUT,
                                "%s.file: \"%s\": %s files are not read; bring it into Blender, "
                                "and choose File > Export > glTF 2.0",
                                import->key, import->file, formats[i][1]);
    }
    return import->edge_length > 0 || !pattern_is_named(import->file) ||
           report_error(report, STATUS_BAD_INPUT,
                        "%s.file: \"%s\": a sewing pattern can only be a cloth", import->key,
                        import->file);
}

// Returns what messages about the file start with, or NULL on failure.
static const char *read_model(Model *model, Assets *assets, const MeshImport *import) {
    Arena scratch = {0};
    bool is_pattern = pattern_is_named(import->file);
    Bytes bytes = example_file(import->file);
    const char *name =
        bytes.data ? arena_format(assets->arena, "%s.file: \"%s\"", import->key, import->file)
                   : read_file(assets, import->key, "file", import->file,
                               is_pattern ? MAX_PATTERN_BYTES : MAX_MODEL_BYTES, &scratch, &bytes);
    const char *path = source_path(assets->source, import->file, &scratch);
    bool ok = name && (path || report_no_memory(assets->report));
    if (ok && is_pattern)
        ok = garment_code_parse(model, bytes,
                                import->edge_length / (isnan(import->scale) ? 1 : import->scale),
                                name, assets->arena, assets->report);
    else if (ok && gltf_is_named(import->file))
        ok = gltf_parse(model, bytes, path, name, assets->arena, assets->report);
    else if (ok && strncmp(bytes.data, "glTF", 4) == 0)
        ok = report_error(assets->report, STATUS_BAD_INPUT, "%s is a GLB; give it the ending .glb",
                          name);
    else if (ok)
        ok = obj_parse(model, bytes, name, assets->arena, assets->report) &&
             (!import->has_own_materials || assets->source->began_in_1_0 ||
              mtl_read(model, bytes, path, name, assets->arena, assets->report));
    arena_free(&scratch);
    if (ok && model->rig)
        assets_note(assets, &model->hash, sizeof model->hash);
    for (int i = 0; ok && !model->rig && i < model->material_count; i++)
        assets_note(assets, &model->materials[i], offsetof(ModelMaterial, alpha_mode));
    if (ok && !model->rig && model->material_count > 0)
        assets_note(assets, model->polygon_materials,
                    (size_t)model->polygons.count * sizeof(int32_t));
    return ok ? name : NULL;
}

static bool choose_parts(MeshFile *file, const MeshImport *import, Assets *assets) {
    Model *model = &file->model;
    ShortString path = {""};
    STRING_APPEND(path, "%s.parts", import->key);
    NameArray known = {0};
    names_add_parts(&known, model);
    Arena scratch = {0};
    bool *chosen = ARENA_NEW(&scratch, bool, model->polygons.count);
    bool ok = chosen ? import->parts.count > 0 || report_error(assets->report, STATUS_BAD_INPUT,
                                                               "%s: the list is empty", path.text)
                     : report_no_memory(assets->report);
    for (int i = 0; chosen && i < import->parts.count; i++) {
        const char *name = names_resolve(&known, ((const char **)import->parts.items)[i], path.text,
                                         "a part of the file", assets->report);
        if (name)
            names_mark_part(model, name, chosen);
        ok &= name != NULL;
    }
    ok = ok && (file->file_vertices = model_keep_polygons(model, chosen, assets->arena));
    ARRAY_FREE(&known);
    arena_free(&scratch);
    return ok;
}

static bool take_stitches(Model *model, Assets *assets, const char *name) {
    Polygons *polygons = &model->polygons;
    polygons->is_sewn = true;
    for (const Stitch *stitch = polygons->stitches;
         stitch < polygons->stitches + polygons->stitch_count; stitch++) {
        if (min_int(stitch->ends[0], stitch->ends[1]) < 0)
            return report_error(assets->report, STATUS_BAD_INPUT,
                                "%s, line %d: expected a loose edge between vertices from 1 to %d",
                                name, stitch->seam, polygons->vertex_count);
        assets_note(assets, stitch->ends, sizeof stitch->ends);
    }
    return polygons->stitch_count > 0 || model->pattern ||
           report_error(assets->report, STATUS_BAD_INPUT,
                        "%s has no loose edges to sew; they are the lines of an OBJ that start "
                        "with l",
                        name);
}

// Things that merely touch in the bind pose, such as lips, must be free to part.
static bool place_rig(Model *model, const MeshImport *import, Arena *arena) {
    Rig *rig = model->rig;
    double scale = isnan(import->scale) ? 1 : import->scale;
    rig->placement =
        (Affine){import->frame.origin, vec3_scale(import->frame.x, scale),
                 vec3_scale(import->frame.y, scale), vec3_scale(import->frame.z, scale)};
    int32_t *groups = model->polygons.weld_groups =
        model->clip_count > 0 ? ARENA_NEW(arena, int32_t, rig->vertex_count) : NULL;
    for (int i = 0; groups && i < rig->vertex_count; i++)
        groups[i] = rig_motion_key(rig, i);
    return !arena->failed;
}

MeshFile *meshes_load(Assets *assets, const MeshImport *import) {
    if (assets->mesh_vertices > 2 * MAX_MODEL_VERTICES || !check_format(import, assets->report))
        return NULL;
    MeshFile *file = ARENA_NEW(assets->arena, MeshFile, 1);
    const char *name = file ? read_model(&file->model, assets, import) : NULL;
    if (!name)
        return NULL;
    file->file_vertex_count = file->model.polygons.vertex_count;
    if (((import->is_sewn || file->model.pattern) && !take_stitches(&file->model, assets, name)) ||
        (import->parts.items && !choose_parts(file, import, assets)) ||
        (file->model.rig && import->is_rigged && !place_rig(&file->model, import, assets->arena)) ||
        !build(&file->repaired, assets, &file->model.polygons, import, name))
        return NULL;
    units_check_mesh(&file->repaired, import, name, assets->report);
    return file;
}

static void keep_points(VertexCache *cache, const int32_t *points, int count) {
    Float3 *next = cache->poses;
    for (ptrdiff_t sample = 0; sample < cache->sample_count; sample++) {
        for (int i = 0; i < count; i++)
            *next++ = cache->poses[sample * cache->point_count + points[i]];
    }
    cache->point_count = count;
}

VertexCache meshes_load_cache(Assets *assets, const MeshImport *import, const SceneCollider *from,
                              const MeshFile *file) {
    Bytes bytes = {0};
    VertexCache cache;
    const char *name = read_file(assets, import->key, "cache", from->cache, MAX_CACHE_BYTES,
                                 assets->arena, &bytes);
    if (!name || !pc2_parse(&cache, bytes, from->cache_fps, name, assets->report))
        return (VertexCache){0};
    assets_note(assets, bytes.data, bytes.size);
    bool ok = cache.point_count == file->file_vertex_count ||
              report_error(assets->report, STATUS_BAD_INPUT,
                           "%s has %d points; expected the %d vertices of the mesh", name,
                           cache.point_count, file->file_vertex_count);
    if (ok && file->file_vertices)
        keep_points(&cache, file->file_vertices, file->model.polygons.vertex_count);
    if (!ok || !place(cache.poses, (size_t)cache.point_count * (size_t)cache.sample_count, import,
                      name, assets->report))
        return (VertexCache){0};
    units_check_cache(&cache, &file->repaired, name, assets->report);
    return cache;
}
