#include "export/obj_faces.h"

#include "formats/obj.h"

static Polygons polygons_of(const World *world, int cloth, Arena *arena) {
    Polygons polygons = {0};
    if (world->cloth_sources[cloth].file)
        return world->cloth_sources[cloth].file->model.polygons;
    return polygons_from_mesh(&polygons, &world->physics.cloths[cloth].mesh, arena) ? polygons
                                                                                    : (Polygons){0};
}

bool obj_faces_write(FILE *file, const World *world, const int32_t *numbers, bool named) {
    Arena scratch = {0};
    for (int i = 0, uvs = 0; i < world->physics.cloth_count; i++) {
        Polygons polygons = polygons_of(world, i, &scratch);
        const ClothSource *source = &world->cloth_sources[i];
        const Pattern *pattern = source->file ? source->file->model.pattern : NULL;
        ShortString group = {"g"};
        if (named)
            STRING_APPEND(group, " cloth_%d", i);
        if (named && !pattern)
            fprintf(file, "%s\n", group.text);
        obj_write_uvs(file, &polygons);
        for (int k = 0; k < (pattern ? pattern->panel_count : 1); k++) {
            ModelPart faces =
                pattern ? source->file->model.parts[k] : (ModelPart){.end = polygons.count};
            if (pattern && faces.end > faces.first) {
                fputs(group.text, file);
                obj_write_name(file, faces.name);
                fputc('\n', file);
            }
            obj_write_faces(file, &polygons, faces, numbers + source->first_vertex, uvs);
        }
        uvs += polygons.uv_count;
    }
    bool ok = !scratch.failed;
    arena_free(&scratch);
    return ok;
}
