#include "world/painter.h"

struct Painter {
    Arena arena;
    const World *world;
    DrawList list;
    DrawItem *items; // of the list
    Mesh *meshes;    // by item; all zeros for one that keeps its shape
    float *scratch;
    Renderer *renderer; // each is made when it is first needed
    Surveyor *surveyor;
    Moment moment; // that the list shows
};

static void make_room(Mesh *mesh, const DrawItem *item, const Animation *animation, Arena *arena) {
    *mesh = *item->mesh;
    mesh_add_directions(mesh, shader_has(item->material.shader, NEEDS_HEIGHTS), arena);
    if (animation->source)
        mesh->positions = ARENA_NEW(arena, Float3, mesh->vertex_count);
    if (!animation->collider && shader_has(item->material.shader, TAKES_CREASES))
        mesh->creases = ARENA_NEW(arena, float, mesh->vertex_count);
}

Painter *painter_create(const World *world) {
    Arena arena = {0};
    Painter *painter = ARENA_NEW(&arena, Painter, 1);
    DrawItem *items = ARENA_NEW(&arena, DrawItem, world->looks.item_count);
    Mesh *meshes = ARENA_NEW(&arena, Mesh, world->looks.item_count);
    int most_creases = 0;
    for (int i = 0; i < world->looks.item_count && !arena.failed; i++) {
        const Animation *animation = &world->animations[i];
        items[i] = world->looks.items[i];
        if (animation->collider && !animation->collider->cache.poses)
            continue;
        make_room(&meshes[i], &items[i], animation, &arena);
        items[i].mesh = &meshes[i];
        most_creases = max_int(most_creases, meshes[i].creases ? meshes[i].vertex_count : 0);
    }
    float *scratch = ARENA_NEW(&arena, float, 2 * most_creases);
    if (arena.failed) {
        arena_free(&arena);
        return NULL;
    }
    *painter = (Painter){arena, world, world->looks, items, meshes, .scratch = scratch};
    painter->list.items = items;
    return painter;
}

void painter_destroy(Painter *painter) {
    if (painter) {
        renderer_destroy(painter->renderer);
        surveyor_destroy(painter->surveyor);
        arena_free(&painter->arena);
    }
}

static void reshape(const Painter *painter, Mesh *mesh, const Animation *animation) {
    Float3 *cloth = painter->moment.positions + animation->first_vertex;
    Blend blend = animation->collider ? pc2_blend(&animation->collider->cache, painter->moment.time)
                                      : (Blend){cloth, cloth, 0};
    if (!animation->source)
        mesh->positions = cloth;
    for (int i = 0; animation->source && i < mesh->vertex_count; i++)
        mesh->positions[i] = float3_from(blend_at(&blend, animation->source[i]));
    mesh_update_normals(mesh);
    if (mesh->creases)
        mesh_update_creases(mesh, painter->scratch);
}

static Placement carried(Placement placed, const Track *track, double time) {
    Rigid moved = track_at(track, time);
    return (Placement){rigid_combine(&moved, &placed.frame), placed.scale};
}

static void pose_job(void *context, const Worker *worker) {
    (void)worker;
    Painter *painter = context;
    const World *world = painter->world;
    for (int i = 0; i < painter->list.item_count; i++) {
        const Collider *collider = world->animations[i].collider;
        if (painter->meshes[i].vertex_count > 0)
            reshape(painter, &painter->meshes[i], &world->animations[i]);
        if (collider && collider->track.count > 0)
            painter->items[i].placement =
                carried(world->looks.items[i].placement, &collider->track, painter->moment.time);
    }
    painter->list.camera = world_camera(world, painter->moment.time);
}

static const DrawList *pose(Painter *painter, Moment moment, Machine *machine) {
    painter->moment = moment;
    team_run(machine, 1, pose_job, painter); // for its floating-point mode and its clock
    return &painter->list;
}

const Image *painter_draw(Painter *painter, Moment moment, Machine *machine) {
    if (!painter->renderer)
        painter->renderer = renderer_create(&painter->list);
    return painter->renderer
               ? renderer_draw(painter->renderer, pose(painter, moment, machine), machine)
               : NULL;
}

const Passes *painter_survey(Painter *painter, unsigned passes, Moment earlier, Moment moment,
                             Machine *machine) {
    if (!painter->surveyor)
        painter->surveyor = surveyor_create(&painter->list, passes);
    if (!painter->surveyor)
        return NULL;
    if (has_pass(passes, PASS_FLOW))
        surveyor_remember(painter->surveyor, pose(painter, earlier, machine), machine);
    return surveyor_draw(painter->surveyor, pose(painter, moment, machine), machine);
}
