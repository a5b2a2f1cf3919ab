#include "formats/model.h"

// Turns flags into the numbers that the flagged items get, and returns how many those are.
static int number_flagged(int32_t *flags, int count) {
    int next = 0;
    for (int i = 0; i < count; i++)
        flags[i] = flags[i] ? next++ : -1;
    return next;
}

static void keep_vertices(Model *model, int32_t *numbers, int32_t *sources) {
    Polygons *polygons = &model->polygons;
    int count = number_flagged(numbers, polygons->vertex_count);
    for (int i = 0; i < polygons->vertex_count; i++) {
        if (numbers[i] < 0)
            continue;
        sources[numbers[i]] = i;
        polygons->positions[numbers[i]] = polygons->positions[i];
        if (model->rig)
            model->rig->vertices[numbers[i]] = model->rig->vertices[i];
    }
    polygons->vertex_count = count;
    if (model->rig)
        model->rig->vertex_count = count;
}

static void keep_uvs(Polygons *polygons, int32_t *numbers) {
    int count = number_flagged(numbers, polygons->uv_count);
    for (int i = 0; i < polygons->uv_count; i++) {
        if (numbers[i] >= 0)
            polygons->uvs[numbers[i]] = polygons->uvs[i];
    }
    polygons->uv_count = count;
}

static void keep_stitches(Polygons *polygons, const int32_t *numbers) {
    int count = polygons->stitch_count;
    polygons->stitch_count = 0;
    for (int i = 0; i < count; i++) {
        Stitch stitch = polygons->stitches[i];
        for (int k = 0; k < 2; k++)
            stitch.ends[k] = stitch.ends[k] < 0 ? -1 : numbers[stitch.ends[k]];
        if (min_int(stitch.ends[0], stitch.ends[1]) >= 0)
            polygons->stitches[polygons->stitch_count++] = stitch;
    }
}

// `earlier` gets the number of kept polygons before each polygon, and before the end.
static void keep_polygons(Model *model, const bool *kept, int32_t *earlier) {
    Polygons *polygons = &model->polygons;
    int count = 0;
    int corners = 0;
    for (int i = 0, first = 0; i < polygons->count; earlier[++i] = count) {
        int end = polygons->starts[i + 1];
        for (; kept[i] && first < end; first++)
            polygons->corners[corners++] = polygons->corners[first];
        first = end;
        if (kept[i] && model->polygon_materials)
            model->polygon_materials[count] = model->polygon_materials[i];
        if (kept[i])
            polygons->starts[++count] = corners;
    }
    polygons->count = count;
    for (ModelPart *part = model->parts; part < model->parts + model->part_count; part++)
        *part =
            (ModelPart){part->name, earlier[part->first], earlier[part->end], part->is_material};
}

int32_t *model_keep_polygons(Model *model, const bool *kept, Arena *arena) {
    Polygons *polygons = &model->polygons;
    Arena scratch = {0};
    int32_t *earlier = ARENA_NEW(&scratch, int32_t, polygons->count + 1);
    int32_t *vertices = ARENA_NEW(&scratch, int32_t, polygons->vertex_count);
    int32_t *uvs = ARENA_NEW(&scratch, int32_t, polygons->uv_count);
    arena->failed |= scratch.failed;
    int32_t *sources = scratch.failed ? NULL : ARENA_NEW(arena, int32_t, polygons->vertex_count);
    if (sources) {
        keep_polygons(model, kept, earlier);
        PolygonCorner *end = polygons->corners + polygons->starts[polygons->count];
        for (const PolygonCorner *corner = polygons->corners; corner < end; corner++) {
            vertices[corner->vertex] = 1;
            if (corner->uv >= 0)
                uvs[corner->uv] = 1;
        }
        keep_vertices(model, vertices, sources);
        keep_uvs(polygons, uvs);
        keep_stitches(polygons, vertices);
        for (PolygonCorner *corner = polygons->corners; corner < end; corner++)
            *corner =
                (PolygonCorner){vertices[corner->vertex], corner->uv < 0 ? -1 : uvs[corner->uv]};
    }
    arena_free(&scratch);
    return sources;
}
