#include "base/cpu.h"
#include "world/build.h"

_Static_assert((int)SCENE_MAX_MESHES <= MAX_MESH_COLLIDERS && (int)SCENE_MAX_LIGHTS <= MAX_LIGHTS &&
                   (int)SCENE_MAX_SIDE <= MAX_IMAGE_SIDE,
               "a scene may ask for more than can be built");

// Returns false if memory ran out; faults of the scene are in the report.
static bool build(World *world, const SceneSource *source, const Outline *view, Report *report) {
    int earlier_errors = report->errors;
    scene_read(&world->scene, source, &world->arena, report);
    if (world->arena.failed)
        return false;
    const Scene *scene = &world->scene;
    world->physics = (SimSpec){
        .gravity = scene->simulation.gravity,
        .wind = {scene->wind.velocity, scene->wind.gustiness, scene->wind.air_density,
                 (uint64_t)scene->simulation.seed},
        .step_seconds = 1 / world_steps_per_second(world),
    };
    Assets assets = {.arena = &world->arena,
                     .report = report,
                     .folder = source->folder,
                     .srgb = scene->render.srgb};
    if (!cloths_describe(world, &assets) || !colliders_describe(world, &assets))
        return false;
    materials_load_assets(scene, &assets);
    world->assets_hash = assets.hash;
    if (report->errors == earlier_errors && !cloths_place(world, report))
        return false;
    if (report->errors > earlier_errors || world->arena.failed)
        return !world->arena.failed;
    colliders_check_start(world, report);
    if (!crossings_check_start(world, report))
        return false;
    Outline outline;
    outline_predict(&outline, world);
    return staging_complete(
               world, view && !is_given(world->scene.camera.position) ? view : &outline, report) &&
           looks_build(world, &outline, &assets);
}

World *world_create(const SceneSource *source, const Outline *view, Report *report) {
    int earlier_errors = report->errors;
    Arena arena = {0};
    World *world = ARENA_NEW(&arena, World, 1);
    if (!world) {
        report_no_memory(report);
        return NULL;
    }
    world->arena = arena;
    FloatMode mode = cpu_set_float_mode();
    if (!build(world, source, view, report))
        report_no_memory(report);
    cpu_restore_float_mode(mode);
    if (report->errors == earlier_errors)
        return world;
    world_destroy(world);
    return NULL;
}

void world_destroy(World *world) {
    if (world)
        arena_free(&world->arena);
}
