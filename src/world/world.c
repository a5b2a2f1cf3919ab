#include "base/cpu.h"
#include "world/build.h"

static bool check_crossings(const World *world, Report *report) {
    if (world->physics.clash_rounds == 0)
        return true;
    Sim *sim = sim_create(&world->physics);
    if (!sim)
        return false;
    Crossings found = sim_take_crossings(sim);
    if (found.count > 0)
        report_warning(report,
                       "the cloth starts with %d crossing%s through itself or something else, as "
                       "at [%.3g, %.3g, %.3g]; they are left to work free",
                       found.count, plural(found.count), found.place.x, found.place.y,
                       found.place.z);
    sim_destroy(sim);
    return true;
}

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
    looks_load_assets(scene, &assets);
    world->assets_hash = assets.hash;
    if (report->errors == earlier_errors && !cloths_place(world, report))
        return false;
    if (report->errors > earlier_errors || world->arena.failed)
        return !world->arena.failed;
    colliders_check_start(world, report);
    if (!check_crossings(world, report))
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

bool world_advance(const World *world, Sim *sim, int64_t steps, bool strict, Machine *machine,
                   Report *report) {
    sim_take_crossings(sim); // world_create has spoken of those at the start
    if (!sim_advance(sim, steps, machine, report))
        return false;
    Crossings forced = sim_take_crossings(sim);
    if (forced.count == 0)
        return true;
    report_warning(
        report,
        "at %.4g s, pins or colliders forced the cloth through something at [%.3g, %.3g, %.3g]",
        world_time(world, forced.step), forced.place.x, forced.place.y, forced.place.z);
    return !strict ||
           report_error(report, STATUS_SIMULATION_FAILED, "--strict makes warnings errors");
}
