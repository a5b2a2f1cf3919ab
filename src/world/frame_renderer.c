#include "world/frame_renderer.h"

#include "world/camera.h"

struct FrameRenderer {
    Arena arena;
    const World *world;
    DrawList list;
    DrawItem *items; // of the list
    Mesh *meshes;    // by item; all zeros for one that keeps its shape
    float *scratch;
    Renderer *renderer; // each is made when it is first needed
    AovRenderer *aov_renderer;
    Snapshot snapshot; // that the list shows
};

static void make_room(Mesh *mesh, const DrawItem *item, const Animation *animation, Arena *arena) {
    *mesh = *item->mesh;
    mesh_add_directions(mesh, shader_has(item->material.shader, NEEDS_HEIGHTS), arena);
    if (animation->source)
        mesh->positions = ARENA_NEW(arena, Float3, mesh->vertex_count);
    if (!animation->collider && shader_has(item->material.shader, TAKES_CAVITY))
        mesh->cavity = ARENA_NEW(arena, float, mesh->vertex_count);
}

FrameRenderer *frame_renderer_create(const World *world) {
    Arena arena = {0};
    FrameRenderer *frame_renderer = ARENA_NEW(&arena, FrameRenderer, 1);
    DrawItem *items = ARENA_NEW(&arena, DrawItem, world->draw_list.item_count);
    Mesh *meshes = ARENA_NEW(&arena, Mesh, world->draw_list.item_count);
    int max_cavity_count = 0;
    for (int i = 0; i < world->draw_list.item_count && !arena.failed; i++) {
        const Animation *animation = &world->animations[i];
        items[i] = world->draw_list.items[i];
        if (animation->collider && !animated_mesh_deforms(&animation->collider->core))
            continue;
        make_room(&meshes[i], &items[i], animation, &arena);
        items[i].mesh = &meshes[i];
        max_cavity_count = max_int(max_cavity_count, meshes[i].cavity ? meshes[i].vertex_count : 0);
    }
    float *scratch = ARENA_NEW(&arena, float, 2 * max_cavity_count);
    if (arena.failed) {
        arena_free(&arena);
        return NULL;
    }
    *frame_renderer =
        (FrameRenderer){arena, world, world->draw_list, items, meshes, .scratch = scratch};
    frame_renderer->list.items = items;
    return frame_renderer;
}

void frame_renderer_destroy(FrameRenderer *frame_renderer) {
    if (frame_renderer) {
        renderer_destroy(frame_renderer->renderer);
        aov_renderer_destroy(frame_renderer->aov_renderer);
        arena_free(&frame_renderer->arena);
    }
}

static void reshape(const FrameRenderer *frame_renderer, Mesh *mesh, const Animation *animation) {
    Float3 *cloth = frame_renderer->snapshot.positions + animation->first_vertex;
    InterpolatedPose vertices =
        animation->collider
            ? animated_mesh_at(&animation->collider->core, frame_renderer->snapshot.time).vertices
            : (InterpolatedPose){cloth, cloth, 0};
    if (!animation->source)
        mesh->positions = cloth;
    for (int i = 0; animation->source && i < mesh->vertex_count; i++)
        mesh->positions[i] = float3_from(interpolated_point(&vertices, animation->source[i]));
    mesh_update_normals(mesh);
    if (mesh->cavity)
        mesh_update_cavity(mesh, frame_renderer->scratch);
}

static Placement carried(Placement placed, const AnimatedMesh *mesh, double time) {
    Transform moved = animated_mesh_at(mesh, time).motion;
    return (Placement){transform_compose(&moved, &placed.frame), placed.scale};
}

static void pose_job(void *context, const Worker *worker) {
    (void)worker;
    FrameRenderer *frame_renderer = context;
    const World *world = frame_renderer->world;
    for (int i = 0; i < frame_renderer->list.item_count; i++) {
        const Collider *collider = world->animations[i].collider;
        if (frame_renderer->meshes[i].vertex_count > 0)
            reshape(frame_renderer, &frame_renderer->meshes[i], &world->animations[i]);
        if (collider && collider->core.track.count > 0)
            frame_renderer->items[i].placement =
                carried(world->draw_list.items[i].placement, &collider->core,
                        frame_renderer->snapshot.time);
    }
    frame_renderer->list.camera = world_camera(world, frame_renderer->snapshot.time);
}

static const DrawList *pose(FrameRenderer *frame_renderer, Snapshot snapshot, ExecContext *exec) {
    frame_renderer->snapshot = snapshot;
    team_run(exec, 1, pose_job, frame_renderer); // for its floating-point mode and its clock
    return &frame_renderer->list;
}

const Image *frame_renderer_draw(FrameRenderer *frame_renderer, Snapshot snapshot,
                                 ExecContext *exec) {
    if (!frame_renderer->renderer)
        frame_renderer->renderer = renderer_create(&frame_renderer->list);
    return frame_renderer->renderer
               ? renderer_draw(frame_renderer->renderer, pose(frame_renderer, snapshot, exec), exec)
               : NULL;
}

const Passes *frame_renderer_draw_passes(FrameRenderer *frame_renderer, unsigned passes,
                                         Snapshot earlier, Snapshot snapshot, ExecContext *exec) {
    if (!frame_renderer->aov_renderer)
        frame_renderer->aov_renderer = aov_renderer_create(&frame_renderer->list, passes);
    if (!frame_renderer->aov_renderer)
        return NULL;
    if (has_pass(passes, PASS_FLOW))
        aov_store_previous_positions(frame_renderer->aov_renderer,
                                     pose(frame_renderer, earlier, exec), exec);
    return aov_render(frame_renderer->aov_renderer, pose(frame_renderer, snapshot, exec), exec);
}
