// The default camera and lights.
#include "base/maths.h"
#include "world/build.h"

static const double AZIMUTH = 35;   // degrees from +z toward +x
static const double ELEVATION = 22; // degrees
static const double FILL = 0.94; // share of the picture's width or height that the motion may take

typedef struct {
    Vec3 right, up, back;
} Basis;

static Basis basis_from(Vec3 back, Vec3 up) {
    Vec3 right = vec3_cross(vec3_unit(up), back);
    right = vec3_length(right) > 1e-9 ? vec3_unit(right) : vec3_perpendicular(back);
    return (Basis){right, vec3_cross(back, right), back};
}

// A direction, by its degrees around from `back` toward `right`, and up.
static Vec3 bearing(Basis basis, double azimuth, double elevation) {
    Vec3 level =
        vec3_along(vec3_scale(basis.back, maths_cos(azimuth)), basis.right, maths_sin(azimuth));
    return vec3_along(vec3_scale(level, maths_cos(elevation)), basis.up, maths_sin(elevation));
}

// Keeps printed scenes readable.
static Vec3 tidy(Vec3 a) {
    return (Vec3){round(a.x * 1e6) / 1e6 + 0.0, round(a.y * 1e6) / 1e6 + 0.0,
                  round(a.z * 1e6) / 1e6 + 0.0};
}

// How far a side of the view, with this slope and through `from`, must move along `side` to clear
// the outline.
static double overhang(const Outline *outline, Vec3 from, Vec3 side, Vec3 back, double slope) {
    double most = -INFINITY;
    for (int i = 0; i < outline->count; i++) {
        Vec3 offset = vec3_sub(outline->points[i], from);
        most = fmax(most, vec3_dot(offset, side) + slope * vec3_dot(offset, back));
    }
    return most;
}

static void frame(SceneCamera *camera, const Outline *outline, double aspect) {
    Vec3 up = vec3_unit(camera->up);
    Vec3 right = vec3_perpendicular(up);
    Basis view =
        basis_from(bearing((Basis){right, up, vec3_cross(right, up)}, AZIMUTH, ELEVATION), up);
    double slope = FILL * maths_tan(camera->fov / 2);
    const Vec3 sides[] = {view.right, view.up};
    const double slopes[] = {slope * aspect, slope};
    bool centre = !is_given(camera->target);
    Vec3 target = centre ? outline->centre : camera->target;
    double distance = 1e-3;
    for (int i = 0; i < 2; i++) {
        double over = overhang(outline, target, sides[i], view.back, slopes[i]);
        double under = overhang(outline, target, vec3_scale(sides[i], -1), view.back, slopes[i]);
        double shift = centre ? (over - under) / 2 : 0;
        target = vec3_along(target, sides[i], shift);
        distance = fmax(distance, fmax(over - shift, under + shift) / slopes[i]);
    }
    if (centre)
        camera->target = tidy(target);
    camera->position = tidy(vec3_along(target, view.back, distance));
}

// A warm key light high on the left, a cool fill low on the right, and one from behind.
static bool add_lights(Scene *scene, Arena *arena) {
    static const struct {
        double azimuth, elevation;
        Vec3 intensity;
    } rig[] = {
        {-55, 50, {0.95, 0.91, 0.85}},
        {50, 10, {0.24, 0.26, 0.3}},
        {165, 35, {0.2, 0.2, 0.2}},
    };
    SceneLight *lights = ARENA_NEW(arena, SceneLight, COUNT_OF(rig));
    if (!lights)
        return false;
    Vec3 up = vec3_unit(scene->camera.up);
    Vec3 right =
        basis_from(vec3_unit(vec3_sub(scene->camera.position, scene->camera.target)), up).right;
    Basis level = {right, up, vec3_cross(right, up)};
    for (int i = 0; i < COUNT_OF(rig); i++) {
        lights[i] = (SceneLight){
            .position = {NAN, NAN, NAN},
            .direction = tidy(vec3_scale(bearing(level, rig[i].azimuth, rig[i].elevation), -1)),
            .intensity = rig[i].intensity,
        };
    }
    scene->lights = (SceneList){lights, COUNT_OF(rig)};
    return true;
}

bool staging_complete(World *world, const Outline *outline, Report *report) {
    Scene *scene = &world->scene;
    SceneCamera *camera = &scene->camera;
    if (!is_given(camera->position))
        frame(camera, outline, (double)scene->render.width / scene->render.height);
    if (!is_given(camera->target))
        camera->target = tidy(outline->centre);
    if (vec3_distance(camera->position, camera->target) < 1e-9)
        report_error(report, STATUS_BAD_INPUT,
                     "camera.position: it is the same as camera.target; move one of them");
    return scene->lights.items || add_lights(scene, &world->arena);
}
