// Predicts the space that cloth will move through, for the default camera.
#include "base/maths.h"
#include "world/build.h"

enum { SAMPLE_SIDE = 9, MOST_PINS = 48, HANGING_ROUNDS = 40, MOST_SOLIDS = 16, MOMENTS = 8 };

static const double SPRING_STRETCH = 1.1; // of hanging cloth
static const double OVERSHOOT = 0.3;      // tangent of the angle that it swings past the vertical
static const double SPILL = 0.4; // of its height, that upright cloth spreads by as it lands

typedef struct {
    Outline *outline;
    const SimSpec *physics;
    const ClothSpec *cloth;
    Vec3 samples[SAMPLE_SIDE * SAMPLE_SIDE]; // of the cloth at the start
    Vec3 middle;
    Vec3 down;   // unit, or zero without gravity
    double size; // m across the cloth
    double stretch;
    Vec3 pins[2 * MOST_PINS][2]; // some of those that hold: where each starts, and where it is
    int pin_count;
} Forecast;

static Vec3 start_of(const Forecast *forecast, int vertex) {
    return vec3_from(forecast->cloth->mesh.positions[vertex]);
}

// Adds a point, moved back to the cloth's side of any plane that stands still.
static void add(const Forecast *forecast, Vec3 point) {
    for (int i = 0; i < forecast->physics->collider_count; i++) {
        const Collider *collider = &forecast->physics->colliders[i];
        const Rigid *plane = &collider->frame;
        double height = vec3_dot(vec3_sub(point, plane->origin), plane->y);
        if (collider->shape == COLLIDER_PLANE && collider->track.count == 0 &&
            height * vec3_dot(vec3_sub(forecast->middle, plane->origin), plane->y) < 0)
            point = vec3_along(point, plane->y, -height);
    }
    outline_add(forecast->outline, point);
}

static void add_ring(const Forecast *forecast, Vec3 centre, double radius) {
    Vec3 spoke = vec3_scale(vec3_perpendicular(forecast->down), radius);
    for (int degrees = 0; degrees < 360; degrees += 30)
        add(forecast, vec3_add(centre, maths_rotate(spoke, forecast->down, degrees)));
}

// How far a point of the cloth can be pulled in one direction before its pins stop it.
static Vec3 hang(const Forecast *forecast, Vec3 start, Vec3 pull) {
    Vec3 point = start;
    double step = forecast->size;
    for (int round = 0; round < HANGING_ROUNDS; round++) {
        point = vec3_along(point, pull, step);
        step *= 0.85;
        for (int i = 0; i < forecast->pin_count; i++) {
            Vec3 pin = forecast->pins[i][1];
            double reach = forecast->stretch * vec3_distance(start, forecast->pins[i][0]);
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
        if (vec3_length(forecast->physics->wind.velocity) > 0)
            add(forecast, hang(forecast, start, vec3_unit(forecast->physics->wind.velocity)));
    }
}

// How far the middle of the cloth falls to reach a collider; infinite if it misses.
static double drop_to(const Forecast *forecast, const Collider *collider) {
    if (collider->shape == COLLIDER_PLANE) {
        const Rigid *plane = &collider->frame;
        double drop = vec3_dot(vec3_sub(plane->origin, forecast->middle), plane->y) /
                      vec3_dot(forecast->down, plane->y);
        return drop >= -1e-6 && fabs(vec3_dot(forecast->down, plane->y)) > 0.1 ? drop : INFINITY;
    }
    // A solid that is not under the middle only brushes the cloth aside.
    Ball ball = outline_ball_around(collider);
    Rigid pose = collider_pose(collider, 0);
    Vec3 offset = vec3_sub(ball.centre, forecast->middle);
    if (vec3_length(vec3_across(offset, forecast->down)) >= fmax(ball.radius, forecast->size / 4))
        return INFINITY;
    if (collider->shape == COLLIDER_SPHERE)
        return vec3_dot(offset, forecast->down) - ball.radius >= -1e-6
                   ? vec3_dot(offset, forecast->down) - ball.radius
                   : INFINITY;
    Vec3 top = outline_farthest_of(collider, &pose, vec3_scale(forecast->down, -1));
    Vec3 bottom = outline_farthest_of(collider, &pose, forecast->down);
    return vec3_dot(vec3_sub(bottom, forecast->middle), forecast->down) < 0
               ? INFINITY
               : fmax(vec3_dot(vec3_sub(top, forecast->middle), forecast->down), 0);
}

// The corners go over the solid's shoulder and hang from there.
static void add_hem(const Forecast *forecast, double solid_radius, double drop, double floor_drop) {
    double reach = forecast->stretch * forecast->size / 2;
    double radius = fmin(solid_radius, reach);
    double depth = fmax(reach - 0.5 * solid_radius, reach * reach / (2 * solid_radius + reach));
    Vec3 hem = vec3_along(forecast->middle, forecast->down, drop + depth);
    bool reaches_floor = floor_drop < drop + depth; // and spreads out on it
    add_ring(forecast, hem, reaches_floor ? fmax(0.8 * reach, radius) : 1.3 * radius);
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
    bool on_solid = first && first->shape != COLLIDER_PLANE;
    if (on_solid && drop == 0 && forecast->cloth->grid.columns == 0)
        return; // a garment on its body
    if (on_solid)
        add_hem(forecast, outline_ball_around(first).radius, drop, floor_drop);
    Vec3 across = vec3_sub(forecast->samples[SAMPLE_SIDE - 1], forecast->samples[0]);
    Vec3 along = vec3_sub(forecast->samples[SAMPLE_SIDE * (SAMPLE_SIDE - 1)], forecast->samples[0]);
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

static void add_pin(Forecast *forecast, int vertex, const Rigid *pose) {
    if (forecast->pin_count == COUNT_OF(forecast->pins))
        return;
    Vec3 *pin = forecast->pins[forecast->pin_count++];
    pin[0] = start_of(forecast, vertex);
    pin[1] = rigid_apply(pose, pin[0]);
}

static void add_moment(Forecast *forecast, double time) {
    const ClothSpec *cloth = forecast->cloth;
    forecast->pin_count = 0;
    for (int i = 0; i < cloth->pin_count; i += ceil_div(cloth->pin_count, MOST_PINS))
        add_pin(forecast, cloth->pins[i], &RIGID_IDENTITY);
    for (const Handle *handle = cloth->handles; handle < cloth->handles + cloth->handle_count;
         handle++) {
        Rigid pose = track_at(&handle->track, time);
        for (int i = 0; i < handle->count && time < handle->release;
             i += ceil_div(handle->count, max_int(1, MOST_PINS / cloth->handle_count)))
            add_pin(forecast, handle->vertices[i], &pose);
    }
    if (forecast->pin_count > 0)
        add_swing(forecast);
    else
        add_fall(forecast);
}

// A garment goes wherever the body does.
static void add_cache(const Forecast *forecast, const Collider *solid) {
    const PointCache *cache = &solid->cache;
    for (int moment = 0; cache->poses && moment <= MOMENTS; moment++) {
        Mesh mesh = solid->mesh;
        int sample = (int)((int64_t)(cache->sample_count - 1) * moment / MOMENTS);
        mesh.positions = cache->poses + (ptrdiff_t)sample * cache->point_count;
        Bounds bounds = mesh_bounds(&mesh);
        Rigid pose = collider_pose(solid, sample * cache->sample_seconds);
        for (int i = 0; i < 8; i++)
            add(forecast, rigid_apply(&pose, bounds_corner(bounds, i)));
    }
}

// Solids belong in the picture, unless they are far off or would dwarf the cloth.
static void add_solids(const Forecast *forecast) {
    for (int i = 0, added = 0; i < forecast->physics->collider_count && added < MOST_SOLIDS; i++) {
        const Collider *solid = &forecast->physics->colliders[i];
        Ball ball = outline_ball_around(solid);
        if (vec3_distance(ball.centre, forecast->middle) < ball.radius)
            add_cache(forecast, solid);
        if (solid->shape == COLLIDER_PLANE || ball.radius >= forecast->size ||
            !(vec3_distance(ball.centre, forecast->middle) < 2 * forecast->size ||
              isfinite(drop_to(forecast, solid))))
            continue;
        added++;
        for (int moment = 0; moment <= (solid->track.count > 0 ? MOMENTS : 0); moment++) {
            Rigid pose = collider_pose(solid, track_end(&solid->track) * moment / MOMENTS);
            for (int k = 0; k < 27; k++) {
                int place[3] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
                add(forecast, outline_farthest_of(solid, &pose,
                                                  vec3_unit((Vec3){place[0], place[1], place[2]})));
            }
        }
    }
}

static void take_samples(Forecast *forecast) {
    const SpringGrid *grid = &forecast->cloth->grid;
    const Mesh *mesh = &forecast->cloth->mesh;
    int last = COUNT_OF(forecast->samples) - 1;
    for (int i = 0; i <= last; i++) {
        int column = i % SAMPLE_SIDE * (grid->columns - 1) / (SAMPLE_SIDE - 1);
        int row = i / SAMPLE_SIDE * (grid->rows - 1) / (SAMPLE_SIDE - 1);
        forecast->samples[i] = start_of(
            forecast, grid->columns > 0
                          ? row * grid->columns + column
                          : mesh->triangles[(mesh->triangle_count - 1) * i / last].corner[0]);
        outline_add(forecast->outline, forecast->samples[i]);
    }
    forecast->middle = vec3_mix(forecast->samples[0], forecast->samples[last], 0.5);
    if (grid->columns > 0)
        return;
    Bounds bounds = mesh_bounds(mesh);
    forecast->middle = bounds_centre(bounds);
    for (int i = 0; i < 8; i++)
        outline_add(forecast->outline, bounds_corner(bounds, i));
}

void outline_predict(Outline *outline, const World *world) {
    const SimSpec *physics = &world->physics;
    outline->count = 0;
    outline->fov = world->scene.camera.fov;
    outline->aspect = (double)world->scene.render.width / world->scene.render.height;
    for (const ClothSpec *cloth = physics->cloths; cloth < physics->cloths + physics->cloth_count;
         cloth++) {
        Forecast forecast = {.outline = outline,
                             .physics = physics,
                             .cloth = cloth,
                             .down = vec3_unit(physics->gravity),
                             .size = cloth_size(cloth),
                             .stretch = cloth->is_fabric ? 1 : SPRING_STRETCH};
        double end = cloth_last_event(cloth);
        take_samples(&forecast);
        for (int moment = 0; moment <= (end > 0 ? MOMENTS : 0); moment++)
            add_moment(&forecast, end * moment / MOMENTS);
        add_solids(&forecast);
    }
    outline_close(outline);
}
