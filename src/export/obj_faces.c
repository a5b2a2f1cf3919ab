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
        if (named)
            fprintf(file, "g cloth_%d\n", i);
        obj_write_polygons(file, &polygons, numbers + world->cloth_sources[i].first_vertex, uvs);
        uvs += polygons.uv_count;
    }
    bool ok = !scratch.failed;
    arena_free(&scratch);
    return ok;
}
