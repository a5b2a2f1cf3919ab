#include "world/crossings.h"

#include "world/incidents.h"

// Thicknesses from the origin at which a float's rounding is too coarse for the gap.
static const double FARTHEST = 2e5;

static void check_cloth(const World *world, int index, Report *report) {
    const ClothDef *cloth = &world->physics.cloths[index];
    ShortString path = scene_cloth_path(&world->scene, index);
    double distance = vec3_length(bounds_centre(mesh_bounds(&cloth->mesh)));
    if (cloth->surface_contact && distance > FARTHEST * fmax(cloth->thickness, MIN_OFFSET))
        report_warning(report,
                       "%s is %.0f m from the origin, where positions are too coarse for its "
                       "thickness, so it may cross itself; move it nearer, or make it thicker",
                       path.text, distance);
    if (cloth->grid.self_collision)
        report_warning(report,
                       "%s will pass through the other cloths; set its self_collision to "
                       "surface, or to off if you mean that",
                       path.text);
}

bool crossings_check_start(const World *world, Report *report) {
    if (!sim_has_contact(&world->physics))
        return true;
    for (int i = 0; i < world->physics.cloth_count; i++)
        check_cloth(world, i, report);
    Sim *sim = sim_create(&world->physics);
    if (!sim)
        return false;
    IntersectionCount crossings =
        sim_count_intersections(sim, &(ExecContext){.isa = isa_best(), .threads = 1});
    IntersectionCount touches = sim_count_touches(sim, isa_best());
    sim_destroy(sim);
    if (crossings.count > 0)
        report_warning(report,
                       "the cloth starts with %d crossing%s through itself or something else, as "
                       "at %s; what is not pinned there may work free",
                       crossings.count, plural(crossings.count),
                       describe_place(crossings.place).text);
    else if (touches.count > 0)
        report_warning(report,
                       "two cloths start in touch, as at %s, so they may cross; leave a gap",
                       describe_place(touches.place).text);
    return true;
}
