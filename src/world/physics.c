// From a scene to the simulation's inputs.
#include "base/maths.h"
#include "mesh/shapes.h"
#include "world/build.h"

#include <string.h>

static const double ROUGHNESS = 0.001; // m either way, in z, of a vertical grid
static const double TOUCHING = 1e-6;   // m

static bool describe_grid(SpringGrid *grid, const SceneCloth *cloth, Arena *arena) {
    GridPoint *pins = ARENA_NEW(arena, GridPoint, cloth->pinned.count);
    const ScenePin *pinned = cloth->pinned.items;
    for (int i = 0; pins && i < cloth->pinned.count; i++)
        pins[i] = (GridPoint){pinned[i].column, pinned[i].row};
    *grid = (SpringGrid){
        .columns = cloth->num_width_points,
        .rows = cloth->num_height_points,
        .width = cloth->width,
        .height = cloth->height,
        .density = cloth->density,
        .stiffness = cloth->ks,
        .damping = cloth->damping,
        .thickness = cloth->thickness,
        .enabled = {[SPRING_STRUCTURAL] = cloth->enable_structural,
                    [SPRING_SHEARING] = cloth->enable_shearing,
                    [SPRING_BENDING] = cloth->enable_bending},
        .self_collision = strcmp(cloth->self_collision, "off") != 0,
        .pins = pins,
        .pin_count = cloth->pinned.count,
    };
    return pins != NULL;
}

static bool describe_colliders(SimSpec *physics, const Scene *scene, Arena *arena) {
    physics->collider_count = scene->plane.count + scene->sphere.count;
    Collider *collider = ARENA_NEW(arena, Collider, physics->collider_count);
    if (!collider)
        return false;
    physics->colliders = collider;
    const ScenePlane *planes = scene->plane.items;
    for (int i = 0; i < scene->plane.count; i++)
        *collider++ = (Collider){.shape = COLLIDER_PLANE,
                                 .point = planes[i].point,
                                 .normal = vec3_unit(planes[i].normal),
                                 .friction = planes[i].friction};
    const SceneSphere *spheres = scene->sphere.items;
    for (int i = 0; i < scene->sphere.count; i++)
        *collider++ = (Collider){.shape = COLLIDER_SPHERE,
                                 .point = spheres[i].origin,
                                 .radius = spheres[i].radius,
                                 .friction = spheres[i].friction};
    return true;
}

bool physics_describe(World *world, Report *report) {
    const Scene *scene = &world->scene;
    SimSpec *physics = &world->physics;
    physics->cloth = &world->cloth;
    physics->gravity = scene->simulation.gravity;
    physics->step_seconds = 1 / (scene->simulation.fps * scene->simulation.steps_per_frame);
    if (!describe_grid(&physics->grid, &scene->cloth, &world->arena) ||
        !describe_colliders(physics, scene, &world->arena))
        return false;
    double substeps = sim_substeps_needed(physics);
    if (substeps <= MAX_SUBSTEPS)
        world->substeps = (int)substeps;
    else
        report_error(report, STATUS_BAD_INPUT,
                     "cloth: to be stable it needs %.6g substeps a step, past the limit of %d; "
                     "lower cloth.ks or the "
                     "number of points, or raise cloth.density or simulation.steps_per_frame",
                     substeps, MAX_SUBSTEPS);
    return true;
}

static Vec3 rotated(Vec3 point, Vec3 degrees) {
    point = maths_rotate(point, (Vec3){1, 0, 0}, degrees.x);
    point = maths_rotate(point, (Vec3){0, 1, 0}, degrees.y);
    return maths_rotate(point, (Vec3){0, 0, 1}, degrees.z);
}

static void lay_out_grid(Mesh *mesh, const SceneCloth *cloth, int seed) {
    Vec3 x = rotated((Vec3){1, 0, 0}, cloth->rotate);
    Vec3 y = rotated((Vec3){0, 1, 0}, cloth->rotate);
    Vec3 z = rotated((Vec3){0, 0, 1}, cloth->rotate);
    for (int i = 0; i < mesh->vertex_count; i++) {
        int row = i / cloth->num_width_points;
        double u = i % cloth->num_width_points * cloth->width / (cloth->num_width_points - 1);
        double v = row * cloth->height / (cloth->num_height_points - 1);
        Vec3 flat = {u, 1, v};
        if (cloth->orientation == 1)
            flat = (Vec3){u, v, ROUGHNESS * (2 * maths_random((uint64_t)seed, (uint64_t)i) - 1)};
        mesh->positions[i] = float3_from(
            vec3_along(vec3_along(vec3_along(cloth->translate, x, flat.x), y, flat.y), z, flat.z));
    }
}

// How many points start on each side of a collider's surface.
typedef struct {
    int outside, inside; // for a plane: in front, and behind
} Census;

static Census take_census(const Mesh *cloth, const Collider *collider) {
    Census census = {0};
    for (int i = 0; i < cloth->vertex_count; i++) {
        Vec3 offset = vec3_sub(vec3_from(cloth->positions[i]), collider->point);
        double height = collider->shape == COLLIDER_PLANE ? vec3_dot(offset, collider->normal)
                                                          : vec3_length(offset) - collider->radius;
        census.outside += height > TOUCHING;
        census.inside += height < -TOUCHING;
    }
    return census;
}

int physics_side_of(const World *world, const Collider *plane) {
    Census census = take_census(&world->cloth, plane);
    return (census.outside > 0) - (census.inside > 0);
}

bool physics_place_cloth(World *world, Report *report) {
    const Scene *scene = &world->scene;
    if (!shape_grid(&world->cloth, &world->arena, scene->cloth.num_width_points,
                    scene->cloth.num_height_points))
        return false;
    lay_out_grid(&world->cloth, &scene->cloth, scene->simulation.seed);
    for (int i = 0; i < world->physics.collider_count; i++) {
        const Collider *collider = &world->physics.colliders[i];
        Census census = take_census(&world->cloth, collider);
        if (collider->shape == COLLIDER_SPHERE && census.inside > 0)
            report_warning(report,
                           "sphere.%d: the cloth starts inside it, with %d of its %d points; they "
                           "will be pushed out",
                           i - scene->plane.count, census.inside, world->cloth.vertex_count);
        else if (census.inside > 0 && census.outside > 0)
            report_warning(report,
                           "plane.%d: the cloth starts on both sides of it, and each point will "
                           "keep to its side",
                           i);
    }
    return true;
}
