// The rules and defaults that depend on more than one key.
#include "scene/fields.h"

static const double STEPS_PER_SECOND = 2700;

static void complete_material(SceneMaterial *material, Vec3 levels, double specular) {
    if (!is_given(material->color))
        material->color = material->texture
                              ? (Vec3){1, 1, 1}
                              : (Vec3){levels.x / 255, levels.y / 255, levels.z / 255};
    if (!is_given(material->back_color) && material->back_texture)
        material->back_color = (Vec3){1, 1, 1};
    if (isnan(material->specular))
        material->specular = specular;
}

static void complete_materials(Scene *scene) {
    complete_material(&scene->cloth.material, (Vec3){0x2f, 0x7f, 0xc1}, 0.06);
    const char *shader =
        scene->cloth.material.shader ? scene->cloth.material.shader : scene->render.shader;
    double ground = strcmp(shader, "fabric") == 0 ? 0x80 / 255.0 : 1;
    if (!is_given(scene->render.ground))
        scene->render.ground = (Vec3){ground, ground, ground};
    SceneSphere *spheres = scene->sphere.items;
    for (int i = 0; i < scene->sphere.count; i++)
        complete_material(&spheres[i].material, (Vec3){0xe8, 0x9a, 0x45}, 0.4);
    ScenePlane *planes = scene->plane.items;
    for (int i = 0; i < scene->plane.count; i++)
        complete_material(&planes[i].material, (Vec3){0xd6, 0xd8, 0xdc}, 0);
}

static void drop_stray_pins(SceneCloth *cloth, Report *report) {
    ScenePin *pins = cloth->pinned.items;
    int kept = 0;
    for (int i = 0; i < cloth->pinned.count; i++) {
        ScenePin pin = pins[i];
        if (pin.column >= 0 && pin.column < cloth->num_width_points && pin.row >= 0 &&
            pin.row < cloth->num_height_points)
            pins[kept++] = pin;
        else
            report_warning(
                report,
                "cloth.pinned.%d: the pin [%d, %d] is outside the %d x %d grid, and is ignored", i,
                pin.column, pin.row, cloth->num_width_points, cloth->num_height_points);
    }
    cloth->pinned.count = kept;
}

static void check_sizes(const Scene *scene, Report *report) {
    double points = (double)scene->cloth.num_width_points * scene->cloth.num_height_points;
    if (points > MAX_POINTS)
        report_error(report, STATUS_BAD_INPUT,
                     "cloth: %.0f points is past the limit of %d; lower cloth.num_width_points or "
                     "cloth.num_height_points",
                     points, MAX_POINTS);
    double vertices = (scene->render.sphere_latitudes + 1.0) *
                      (scene->render.sphere_longitudes + 1) * scene->sphere.count;
    if (vertices > MAX_POINTS)
        report_error(report, STATUS_BAD_INPUT,
                     "sphere: %.0f vertices in all is past the limit of %d; lower "
                     "render.sphere_latitudes or render.sphere_longitudes",
                     vertices, MAX_POINTS);
}

static void check_lights(const SceneList *list, Report *report) {
    const SceneLight *lights = list->items;
    for (int i = 0; i < list->count; i++) {
        if (is_given(lights[i].position) == is_given(lights[i].direction))
            report_error(report, STATUS_BAD_INPUT,
                         "lights.%d: expected either a position or a direction", i);
    }
}

static void check_keyframes(const SceneList *list, Report *report) {
    const SceneKeyframe *keyframes = list->items;
    for (int i = 1; i < list->count; i++) {
        if (keyframes[i].time <= keyframes[i - 1].time)
            report_error(report, STATUS_BAD_INPUT,
                         "camera.keyframes.%d.time: found %g; expected a time after the %g of the "
                         "keyframe before",
                         i, keyframes[i].time, keyframes[i - 1].time);
    }
}

void scene_read(Scene *scene, const SceneSource *source, Arena *arena, Report *report) {
    if (!json_member(source->root, "cloth"))
        report_error(report, STATUS_BAD_INPUT,
                     "a scene needs the key \"cloth\"; {\"cloth\": {}} is enough");
    fields_read(scene, source->root, arena, report);
    if (arena->failed)
        return;
    SceneSimulation *simulation = &scene->simulation;
    if (simulation->steps_per_frame == 0)
        simulation->steps_per_frame = (int)ceil(STEPS_PER_SECOND / simulation->fps);
    complete_materials(scene);
    drop_stray_pins(&scene->cloth, report);
    check_sizes(scene, report);
    check_lights(&scene->lights, report);
    check_keyframes(&scene->camera.keyframes, report);
}
