#include "world/crossings.h"

#include "sim/dressing.h"
#include "sim/preroll.h"
#include "world/incidents.h"

// Thicknesses from the origin at which a float's rounding is too coarse for the gap.
static const double FARTHEST = 2e5;

static const double MOST_LET_OUT = 0.5;

static void check_cloth(const World *world, int index, Report *report) {
    const ClothDef *cloth = &world->physics.cloths[index];
    ShortString path = scene_cloth_path(&world->scene, index);
    double distance = vec3_length(bounds_centre(mesh_bounds(&cloth->mesh)));
    if (cloth->surface_contact && distance > FARTHEST * fmax(cloth->thickness, MIN_OFFSET))
        report_warning(report,
                       "%s is %.0f m from the origin, where positions are too coarse for its "
                       "thickness, so it may cross itself; move it nearer, or make it thicker",
                       path.text, distance);
}

static void describe_dressing(World *world, const Dressing *dressing) {
    STRING_APPEND(world->dressing,
                  "the cloth starts with %d crossing%s; moving it by up to %.1f mm before frame 0 "
                  "cleared ",
                  dressing->crossings, plural(dressing->crossings), 1000 * dressing->farthest_move);
    if (dressing->cleared == dressing->crossings)
        STRING_APPEND(world->dressing, "all");
    else
        STRING_APPEND(world->dressing, "%d", dressing->cleared);
    if (dressing->let_out > 0)
        STRING_APPEND(world->dressing, ", and it was let out by up to %.0f%% to fit",
                      100 * dressing->let_out);
}

static void warn_of(StartFaults faults, Report *report) {
    if (faults.crossings.count > 0)
        report_warning(report,
                       "the cloth starts with %d crossing%s through itself or something else, as "
                       "at %s; what is not pinned there may work free",
                       faults.crossings.count, plural(faults.crossings.count),
                       describe_place(faults.crossings.place).text);
    else if (faults.touches.count > 0)
        report_warning(report,
                       "two cloths start in touch, as at %s, so they may cross; leave a gap",
                       describe_place(faults.touches.place).text);
}

// A simulation of the scene in the poses that its cloth starts on, or NULL if memory ran out.
static Sim *create_still(const World *world, Arena *scratch) {
    const SimDef *def = preroll_freeze(&world->physics, scratch);
    return def ? sim_create(def) : NULL;
}

bool crossings_clear_start(World *world, Report *report) {
    // A lone cloth with neither surface contact nor elastic starts as it is.
    if (!sim_has_contact(&world->physics) && world->physics.cloth_count == 1 &&
        !world->physics.cloths->rest_factors)
        return true;
    for (int i = 0; i < world->physics.cloth_count; i++)
        check_cloth(world, i, report);
    Arena scratch = {0};
    Sim *sim = create_still(world, &scratch);
    Dressing dressing = {0};
    bool ok = sim && (world->began_in_1_0 ||
                      dress(sim, (ClothDef *)world->physics.cloths, &dressing, &world->arena));
    if (ok && dressing.cleared > 0) {
        describe_dressing(world, &dressing);
        if (dressing.let_out > MOST_LET_OUT)
            report_warning(report,
                           "the cloth is far too small for what it starts in, and was let out by "
                           "%.0f%%; check its scale and place",
                           100 * dressing.let_out);
        sim_destroy(sim);
        ok = (sim = create_still(world, &scratch));
    }
    if (ok)
        warn_of(sim_find_start_faults(sim), report);
    sim_destroy(sim);
    arena_free(&scratch);
    return ok;
}
