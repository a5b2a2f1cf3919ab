#include "world/painter.h"

#include <string.h>

struct Painter {
    Arena arena;
    const World *world;
    double time;
    Mesh cloth;
    float *scratch;
    DrawList list;
    Renderer *renderer;
};

Painter *painter_create(const World *world) {
    Arena arena = {0};
    Painter *painter = ARENA_NEW(&arena, Painter, 1);
    DrawItem *items = ARENA_NEW(&arena, DrawItem, world->looks.item_count);
    Mesh cloth = world->cloth;
    cloth.normals = ARENA_NEW(&arena, Float3, cloth.vertex_count);
    if (shader_has(world->looks.items[0].material.shader, NEEDS_HEIGHTS)) {
        cloth.tangents = ARENA_NEW(&arena, Float3, cloth.vertex_count);
        cloth.bitangents = ARENA_NEW(&arena, Float3, cloth.vertex_count);
    }
    float *scratch = NULL;
    if (shader_has(world->looks.items[0].material.shader, TAKES_CREASES)) {
        cloth.creases = ARENA_NEW(&arena, float, cloth.vertex_count);
        scratch = ARENA_NEW(&arena, float, 2 * cloth.vertex_count);
    }
    Renderer *renderer = arena.failed ? NULL : renderer_create(&world->looks);
    if (!renderer) {
        arena_free(&arena);
        return NULL;
    }
    *painter = (Painter){arena, world, 0, cloth, scratch, world->looks, renderer};
    painter->list.items =
        memcpy(items, world->looks.items, (size_t)world->looks.item_count * sizeof *items);
    items[0].mesh = &painter->cloth;
    return painter;
}

void painter_destroy(Painter *painter) {
    if (painter) {
        renderer_destroy(painter->renderer);
        arena_free(&painter->arena);
    }
}

static void pose_job(void *context, const Worker *worker) {
    (void)worker;
    Painter *painter = context;
    mesh_update_normals(&painter->cloth);
    if (painter->cloth.creases)
        mesh_update_creases(&painter->cloth, painter->scratch);
    painter->list.camera = world_camera(painter->world, painter->time);
}

const Image *painter_draw(Painter *painter, Float3 *positions, double time, Machine *machine) {
    painter->time = time;
    painter->cloth.positions = positions;
    team_run(machine, 1, pose_job, painter); // for its floating-point mode and its clock
    return renderer_draw(painter->renderer, &painter->list, machine);
}
