#include "world/painter.h"

#include <string.h>

struct Painter {
    Arena arena;
    Mesh cloth;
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
    Renderer *renderer = arena.failed ? NULL : renderer_create(&world->looks);
    if (!renderer) {
        arena_free(&arena);
        return NULL;
    }
    *painter = (Painter){arena, cloth, world->looks, renderer};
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
}

const Image *painter_draw(Painter *painter, Float3 *positions, Machine *machine) {
    painter->cloth.positions = positions;
    team_run(machine, 1, pose_job, painter); // for its floating-point mode and its clock
    return renderer_draw(painter->renderer, &painter->list, machine);
}
