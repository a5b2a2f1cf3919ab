#include "world/build.h"

#include "base/cpu.h"
#include "scene/load.h"
#include "world/auto_camera.h"
#include "world/cloths.h"
#include "world/colliders.h"
#include "world/crossings.h"
#include "world/draw_list.h"
#include "world/garments.h"
#include "world/ignores.h"
#include "world/materials.h"
#include "world/motion_bounds.h"
#include "world/pins.h"
#include "world/units.h"

_Static_assert((int)SCENE_MAX_SIDE <= MAX_IMAGE_SIDE, "a scene may ask for more than can be built");

static double end_of_motion(const World *world) {
    const SimDef *physics = &world->physics;
    const SceneList *camera_keys = &world->scene.camera.keyframes;
    double end = camera_keys->count > 0
                     ? ((const SceneKeyframe *)camera_keys->items)[camera_keys->count - 1].time
                     : 0;
    for (const ClothDef *cloth = physics->cloths; cloth < physics->cloths + physics->cloth_count;
         cloth++)
        end = fmax(end, cloth_last_event(cloth));
    for (const Collider *collider = physics->colliders;
         collider < physics->colliders + physics->collider_count; collider++)
        end = fmax(end, animated_mesh_end(&collider->core));
    return end;
}

// The stages of building return false if memory ran out. The scene's faults go to the report.
static bool describe_physics(World *world, Assets *assets) {
    const Scene *scene = &world->scene;
    world->physics = (SimDef){
        .gravity = scene->simulation.gravity,
        .wind = {scene->wind.velocity, scene->wind.gustiness, scene->wind.air_density,
                 (uint64_t)scene->simulation.seed},
        .timing = {1 / world_steps_per_second(world), scene->simulation.steps_per_frame,
                   strcmp(scene->simulation.quality, "draft") == 0},
    };
    return cloths_describe(world, assets) && colliders_describe(world, assets);
}

static bool check_start(World *world, Report *report) {
    if (!crossings_clear_start(world, report))
        return false;
    colliders_check_start(world, report);
    return true;
}

static bool build(World *world, const SceneSource *source, const Framing *framing, Report *report) {
    int earlier_errors = report->errors;
    scene_read(&world->scene, source, &world->arena, report);
    Assets assets = {.arena = &world->arena,
                     .report = report,
                     .source = source,
                     .srgb = world->scene.render.srgb};
    if (world->arena.failed || !describe_physics(world, &assets))
        return false;
    materials_load_assets(world, &assets);
    world->assets_hash = assets.hash;
    world->differs_from_1_0 = assets.hash != 0;
    for (int i = 0; i < world->scene.cloth.count; i++)
        world->differs_from_1_0 |= scene_cloth(&world->scene, i)->orientation == 1 ||
                                   scene_cloth(&world->scene, i)->fabric;
    world->began_in_1_0 = source->began_in_1_0 && world->differs_from_1_0;
    if (report->errors == earlier_errors &&
        (!cloths_place(world, report) ||
         (report->errors == earlier_errors && !ignores_apply(world, report))))
        return false;
    if (report->errors > earlier_errors || world->arena.failed)
        return !world->arena.failed;
    world->last_event = end_of_motion(world);
    units_check_proportions(world, report);
    if (world->garment_count == 0 && !check_start(world, report))
        return false;
    for (int i = 0; i < world->physics.cloth_count; i++)
        world->substeps =
            max_int(world->substeps, rates_substeps_per_step(&world->physics.cloths[i].rates));
    FramingPoints framing_points;
    return framing_predict(&framing_points, world) &&
           auto_camera_complete(world, &framing_points, framing ? framing : &(Framing){0},
                                report) &&
           draw_list_build(world, &framing_points, &assets);
}

World *world_create(const SceneSource *source, const Framing *framing, Report *report) {
    int earlier_errors = report->errors;
    Arena arena = {0};
    World *world = ARENA_NEW(&arena, World, 1);
    if (!world) {
        report_no_memory(report);
        return NULL;
    }
    world->arena = arena;
    FloatMode mode = cpu_set_float_mode();
    if (!build(world, source, framing, report))
        report_no_memory(report);
    cpu_restore_float_mode(mode);
    if (report->errors == earlier_errors)
        return world;
    world_destroy(world);
    return NULL;
}

bool world_sew(World *world, ExecContext *exec, SliceHook *hook, void *context, Report *report) {
    if (world->garment_count == 0)
        return true;
    FloatMode mode = cpu_set_float_mode();
    Sewing sewing = {exec, hook, context, .report = report};
    bool ok =
        garments_sew(world, &sewing) && (check_start(world, report) || report_no_memory(report));
    cpu_restore_float_mode(mode);
    world->sewing_seconds = sewing.rounds * ROUND_SECONDS;
    return ok;
}

void world_extend_framing(const SceneSource *source, FramingPoints *framing_points,
                          Report *report) {
    int earlier_errors = report->errors;
    World world = {0};
    Assets assets = {.arena = &world.arena, .report = report, .source = source};
    FloatMode mode = cpu_set_float_mode();
    scene_read(&world.scene, source, &world.arena, report);
    bool needs_default =
        !is_given(world.scene.camera.position) || !is_given(world.scene.camera.target);
    bool ok =
        !world.arena.failed &&
        (!needs_default || (describe_physics(&world, &assets) &&
                            (report->errors > earlier_errors || cloths_place(&world, report))));
    FramingPoints own;
    if (ok && needs_default && report->errors == earlier_errors &&
        (ok = framing_predict(&own, &world)))
        framing_merge(framing_points, &own);
    if (!ok)
        report_no_memory(report);
    cpu_restore_float_mode(mode);
    arena_free(&world.arena);
}

void world_destroy(World *world) {
    if (world)
        arena_free(&world->arena);
}
