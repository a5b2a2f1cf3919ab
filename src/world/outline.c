// Predicts the space that cloth will move through, for the default camera.
#include "base/maths.h"
#include "world/build.h"

enum { MOST_PINS = 48, HANGING_ROUNDS = 40, MOST_SPHERES = 16 };

static const double STRETCH = 1.1;   // of hanging cloth
static const double OVERSHOOT = 0.3; // tangent of the angle that it swings past the vertical
static const double SPILL = 0.4;     // of its height, that upright cloth spreads by as it lands

typedef struct {
    Outline *outline;
    const SimSpec *physics;
    Vec3 samples[OUTLINE_SIDE * OUTLINE_SIDE]; // of the cloth at the start
    Vec3 middle;
    Vec3 down;   // unit, or zero without gravity
    double size; // m across the cloth
} Forecast;

static Vec3 start_of(const SimSpec *physics, GridPoint point) {
    return vec3_from(physics->cloth->positions[point.row * physics->grid.columns + point.column]);
}

// Adds a point, moved back to the cloth's side of any plane.
static void add(const Forecast *forecast, Vec3 point) {
    for (int i = 0; i < forecast->physics->collider_count; i++) {
        const Collider *plane = &forecast->physics->colliders[i];
        double height = vec3_dot(vec3_sub(point, plane->point), plane->normal);
        if (plane->shape == COLLIDER_PLANE &&
            height * vec3_dot(vec3_sub(forecast->middle, plane->point), plane->normal) < 0)
            point = vec3_along(point, plane->normal, -height);
    }
    if (forecast->outline->count < MAX_OUTLINE)
        forecast->outline->points[forecast->outline->count++] = point;
}

static void add_ball(const Forecast *forecast, Vec3 centre, double radius) {
    for (int i = 0; i < 27; i++) {
        int place[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
        add(forecast, vec3_along(centre, vec3_unit((Vec3){place[0], place[1], place[2]}), radius));
    }
}

static void add_ring(const Forecast *forecast, Vec3 centre, double radius) {
    Vec3 spoke = vec3_scale(vec3_perpendicular(forecast->down), radius);
    for (int degrees = 0; degrees < 360; degrees += 30)
        add(forecast, vec3_add(centre, maths_rotate(spoke, forecast->down, degrees)));
}

// How far a point of the cloth can be pulled in one direction before its pins stop it.
static Vec3 hang(const Forecast *forecast, Vec3 start, Vec3 pull) {
    const SpringGrid *grid = &forecast->physics->grid;
    int stride = ceil_div(grid->pin_count, MOST_PINS);
    Vec3 point = start;
    double step = forecast->size;
    for (int round = 0; round < HANGING_ROUNDS; round++) {
        point = vec3_along(point, pull, step);
        step *= 0.85;
        for (int i = 0; i < grid->pin_count; i += stride) {
            Vec3 pin = start_of(forecast->physics, grid->pins[i]);
            double reach = STRETCH * vec3_distance(start, pin);
            if (vec3_distance(point, pin) > reach)
                point = vec3_along(pin, vec3_unit(vec3_sub(point, pin)), reach);
        }
    }
    return point;
}

static void add_swing(const Forecast *forecast) {
    for (int i = 0; i < COUNT_OF(forecast->samples); i++) {
        Vec3 start = forecast->samples[i];
        Vec3 lowest = hang(forecast, start, forecast->down);
        Vec3 swing =
            vec3_scale(vec3_across(vec3_sub(lowest, start), forecast->down), 1 / forecast->size);
        add(forecast, lowest);
        add(forecast, hang(forecast, start, vec3_along(forecast->down, swing, -1)));
        add(forecast, hang(forecast, start, vec3_along(forecast->down, swing, OVERSHOOT)));
    }
}

// How far the middle of the cloth falls to reach a collider; infinite if it misses.
static double drop_to(const Forecast *forecast, const Collider *collider) {
    Vec3 offset = vec3_sub(collider->point, forecast->middle);
    if (collider->shape == COLLIDER_PLANE) {
        double drop =
            vec3_dot(offset, collider->normal) / vec3_dot(forecast->down, collider->normal);
        return drop >= -1e-6 && fabs(vec3_dot(forecast->down, collider->normal)) > 0.1 ? drop
                                                                                       : INFINITY;
    }
    // A sphere that is not under the middle only brushes the cloth aside.
    double aside = vec3_length(vec3_across(offset, forecast->down));
    double drop = vec3_dot(offset, forecast->down) - collider->radius;
    return aside < fmax(collider->radius, forecast->size / 4) && drop >= -1e-6 ? drop : INFINITY;
}

static void add_fall(const Forecast *forecast) {
    const Collider *first = NULL;
    double drop = INFINITY;
    double floor_drop = INFINITY;
    for (int i = 0; i < forecast->physics->collider_count; i++) {
        double own = drop_to(forecast, &forecast->physics->colliders[i]);
        if (forecast->physics->colliders[i].shape == COLLIDER_PLANE)
            floor_drop = fmin(floor_drop, own);
        if (own < drop) {
            drop = own;
            first = &forecast->physics->colliders[i];
        }
    }
    if (!first)
        drop = forecast->size;
    if (first && first->shape == COLLIDER_SPHERE) {
        // The corners go over the sphere's shoulder and hang from there.
        double reach = STRETCH * forecast->size / 2;
        double radius = fmin(first->radius, reach);
        double depth =
            fmax(reach - 0.5 * first->radius, reach * reach / (2 * first->radius + reach));
        Vec3 hem = vec3_along(forecast->middle, forecast->down, drop + depth);
        bool reaches_floor = floor_drop < drop + depth; // and spreads out on it
        add_ring(forecast, hem, reaches_floor ? fmax(0.8 * reach, radius) : 1.3 * radius);
    }
    Vec3 across = vec3_sub(forecast->samples[OUTLINE_SIDE - 1], forecast->samples[0]);
    Vec3 along =
        vec3_sub(forecast->samples[OUTLINE_SIDE * (OUTLINE_SIDE - 1)], forecast->samples[0]);
    Vec3 sideways = vec3_across(vec3_unit(vec3_cross(across, along)), forecast->down);
    double spill =
        SPILL * (fabs(vec3_dot(across, forecast->down)) + fabs(vec3_dot(along, forecast->down)));
    for (int i = 0; i < COUNT_OF(forecast->samples); i++) {
        Vec3 landed = vec3_along(forecast->samples[i], forecast->down, drop);
        if (first)
            landed = vec3_along(
                landed, forecast->down,
                vec3_dot(vec3_sub(forecast->middle, forecast->samples[i]), forecast->down));
        add(forecast, vec3_along(landed, sideways, spill));
        add(forecast, vec3_along(landed, sideways, -spill));
    }
}

// Spheres belong in the picture, unless they are far off or would dwarf the cloth.
static void add_spheres(const Forecast *forecast) {
    for (int i = 0, added = 0; i < forecast->physics->collider_count && added < MOST_SPHERES; i++) {
        const Collider *sphere = &forecast->physics->colliders[i];
        if (sphere->shape == COLLIDER_SPHERE && sphere->radius < forecast->size &&
            (vec3_distance(sphere->point, forecast->middle) < 2 * forecast->size ||
             isfinite(drop_to(forecast, sphere)))) {
            add_ball(forecast, sphere->point, sphere->radius);
            added++;
        }
    }
}

static void find_bounds(Outline *outline) {
    Vec3 low = outline->points[0];
    Vec3 high = low;
    for (int i = 1; i < outline->count; i++) {
        low = vec3_min(outline->points[i], low);
        high = vec3_max(outline->points[i], high);
    }
    outline->centre = vec3_mix(low, high, 0.5);
    outline->radius = fmax(vec3_distance(low, high) / 2, 1e-6);
}

void outline_predict(Outline *outline, const World *world) {
    const SimSpec *physics = &world->physics;
    const SpringGrid *grid = &physics->grid;
    Forecast forecast = {.outline = outline,
                         .physics = physics,
                         .down = vec3_unit(physics->gravity),
                         .size = fmax(vec3_length((Vec3){grid->width, grid->height, 0}), 1e-6)};
    outline->count = 0;
    for (int i = 0; i < COUNT_OF(forecast.samples); i++) {
        GridPoint point = {i % OUTLINE_SIDE * (grid->columns - 1) / (OUTLINE_SIDE - 1),
                           i / OUTLINE_SIDE * (grid->rows - 1) / (OUTLINE_SIDE - 1)};
        forecast.samples[i] = outline->points[outline->count++] = start_of(physics, point);
    }
    forecast.middle =
        vec3_mix(forecast.samples[0], forecast.samples[COUNT_OF(forecast.samples) - 1], 0.5);
    if (grid->pin_count > 0)
        add_swing(&forecast);
    else
        add_fall(&forecast);
    add_spheres(&forecast);
    find_bounds(outline);
}

enum {
    DIRECTION_SIDE = 7,
    DIRECTIONS = DIRECTION_SIDE * DIRECTION_SIDE * DIRECTION_SIDE,
    MOST_TESTED = 5000
};

// Ties go to the same point whatever order poses come in.
static void keep_farther(Vec3 *farthest, Vec3 point, Vec3 direction) {
    Vec3 gain = vec3_sub(point, *farthest);
    double lead = vec3_dot(gain, direction);
    if (lead > 0 || (lead == 0 && (gain.x != 0 ? gain.x : gain.y != 0 ? gain.y : gain.z) > 0))
        *farthest = point;
}

// The outline is the farthest point in each of many directions.
void outline_add_pose(Outline *outline, const World *world, const Float3 *positions) {
    const SimSpec *physics = &world->physics;
    int count = world->cloth.vertex_count;
    double size = vec3_length((Vec3){physics->grid.width, physics->grid.height, 0});
    for (int k = 0; k < DIRECTIONS; k++) {
        int place[3] = {k % DIRECTION_SIDE, k / DIRECTION_SIDE % DIRECTION_SIDE,
                        k / DIRECTION_SIDE / DIRECTION_SIDE};
        Vec3 direction = vec3_unit(vec3_sub((Vec3){place[0], place[1], place[2]}, (Vec3){3, 3, 3}));
        Vec3 *farthest = &outline->points[k];
        if (outline->count == 0)
            *farthest = vec3_from(positions[0]);
        for (int i = 0; i < count; i += 1 + count / MOST_TESTED)
            keep_farther(farthest, vec3_from(positions[i]), direction);
        for (const Collider *ball = physics->colliders;
             ball < physics->colliders + physics->collider_count; ball++) {
            if (ball->shape == COLLIDER_SPHERE && ball->radius < size &&
                vec3_distance(ball->point, vec3_from(positions[count / 2])) < 2 * size)
                keep_farther(farthest, vec3_along(ball->point, direction, ball->radius), direction);
        }
    }
    outline->count = DIRECTIONS;
    find_bounds(outline);
}
