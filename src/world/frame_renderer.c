#include "world/frame_renderer.h"

#include "world/camera.h"
#include "world/draw_list.h"

// An object's shape in the frame. It is all zeros for one that keeps its shape.
typedef struct {
    Mesh mesh;
    PoseBuffer *poses;
} PosedObject;

struct FrameRenderer {
    Arena arena;
    const World *world;
    DrawList list;
    DrawItem *items;    // of the list
    Mesh *views;        // by item
    PosedObject *posed; // by object
    float *scratch;
    Renderer *renderer; // each is made when it is first needed
    AovRenderer *aov_renderer;
    Snapshot snapshot; // that the list shows
};

static void make_room(PosedObject *posed, const DrawnObject *object, Shader shader, Arena *arena) {
    Mesh *mesh = &posed->mesh;
    *mesh = object->drawn.mesh;
    mesh_add_directions(mesh, shader_has(shader, NEEDS_HEIGHTS), arena);
    if (object->drawn.source)
        mesh->positions = ARENA_NEW(arena, Float3, mesh->vertex_count);
    if (object->collider)
        posed->poses = pose_buffer_new(&object->collider->core.deformation, arena);
    else if (shader_has(shader, TAKES_CAVITY))
        mesh->cavity = ARENA_NEW(arena, float, mesh->vertex_count);
}

static void update_views(const FrameRenderer *frame_renderer, int index) {
    const DrawnObject *object = &frame_renderer->world->objects[index];
    for (int i = 0; i < object->drawn.submesh_count; i++) {
        Mesh *view = &frame_renderer->views[object->first_item + i];
        *view = submesh_view(&frame_renderer->posed[index].mesh, &object->drawn.submeshes[i]);
        frame_renderer->items[object->first_item + i].mesh = view;
    }
}

FrameRenderer *frame_renderer_create(const World *world) {
    const DrawList *list = &world->draw_list;
    Arena arena = {0};
    FrameRenderer made = {.world = world,
                          .list = *list,
                          .items = ARENA_NEW(&arena, DrawItem, list->item_count),
                          .views = ARENA_NEW(&arena, Mesh, list->item_count),
                          .posed = ARENA_NEW(&arena, PosedObject, world->object_count)};
    for (int i = 0; i < list->item_count && !arena.failed; i++)
        made.items[i] = list->items[i];
    int max_cavity_count = 0;
    for (int i = 0; i < world->object_count && !arena.failed; i++) {
        const DrawnObject *object = &world->objects[i];
        const Mesh *mesh = &made.posed[i].mesh;
        if (object->collider && !animated_mesh_deforms(&object->collider->core))
            continue;
        make_room(&made.posed[i], object, list->items[object->first_item].material.shader, &arena);
        if (!arena.failed)
            update_views(&made, i);
        max_cavity_count = max_int(max_cavity_count, mesh->cavity ? mesh->vertex_count : 0);
    }
    made.scratch = ARENA_NEW(&arena, float, 2 * max_cavity_count);
    made.list.items = made.items;
    FrameRenderer *frame_renderer = ARENA_NEW(&arena, FrameRenderer, 1);
    if (arena.failed) {
        arena_free(&arena);
        return NULL;
    }
    made.arena = arena;
    *frame_renderer = made;
    return frame_renderer;
}

void frame_renderer_destroy(FrameRenderer *frame_renderer) {
    if (frame_renderer) {
        renderer_destroy(frame_renderer->renderer);
        aov_renderer_destroy(frame_renderer->aov_renderer);
        arena_free(&frame_renderer->arena);
    }
}

static void reshape(const FrameRenderer *frame_renderer, int index) {
    const DrawnObject *object = &frame_renderer->world->objects[index];
    PosedObject *posed = &frame_renderer->posed[index];
    Mesh *mesh = &posed->mesh;
    Float3 *cloth = frame_renderer->snapshot.positions + object->first_vertex;
    InterpolatedPose vertices = object->collider
                                    ? deformation_at(&object->collider->core.deformation,
                                                     posed->poses, frame_renderer->snapshot.time)
                                    : still_pose(cloth);
    const int32_t *source = object->drawn.source;
    if (!source)
        mesh->positions = cloth;
    for (int i = 0; source && i < mesh->vertex_count; i++)
        mesh->positions[i] = float3_from(interpolated_point(&vertices, source[i]));
    mesh_update_normals(mesh);
    if (mesh->cavity)
        mesh_update_cavity(mesh, frame_renderer->scratch);
    update_views(frame_renderer, index);
}

static void pose_job(void *context, const Worker *worker) {
    (void)worker;
    FrameRenderer *frame_renderer = context;
    const World *world = frame_renderer->world;
    for (int i = 0; i < world->object_count; i++) {
        if (frame_renderer->posed[i].mesh.vertex_count > 0)
            reshape(frame_renderer, i);
    }
    for (int i = 0; i < frame_renderer->list.item_count; i++)
        frame_renderer->items[i].placement =
            world_item_placement(world, i, frame_renderer->snapshot.time);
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
