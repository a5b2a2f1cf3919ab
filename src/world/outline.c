#include "world/build.h"

enum {
    DIRECTION_SIDE = 7,
    DIRECTIONS = DIRECTION_SIDE * DIRECTION_SIDE * DIRECTION_SIDE,
    MOST_TESTED = 5000
};

static Vec3 direction_of(int k) {
    int place[3] = {k % DIRECTION_SIDE, k / DIRECTION_SIDE % DIRECTION_SIDE,
                    k / DIRECTION_SIDE / DIRECTION_SIDE};
    return vec3_unit(vec3_sub((Vec3){place[0], place[1], place[2]}, (Vec3){3, 3, 3}));
}

// Ties go to the same point whatever order poses come in.
static void keep_farther(Vec3 *farthest, Vec3 point, Vec3 direction) {
    Vec3 gain = vec3_sub(point, *farthest);
    double lead = vec3_dot(gain, direction);
    if (lead > 0 || (lead == 0 && (gain.x != 0 ? gain.x : gain.y != 0 ? gain.y : gain.z) > 0))
        *farthest = point;
}

void outline_add(Outline *outline, Vec3 point) {
    if (outline->count == MAX_OUTLINE) {
        Outline full = *outline;
        for (outline->count = 0; outline->count < DIRECTIONS; outline->count++) {
            for (int i = 0; i < MAX_OUTLINE; i++)
                keep_farther(&outline->points[outline->count], full.points[i],
                             direction_of(outline->count));
        }
    }
    outline->points[outline->count++] = point;
}

void outline_close(Outline *outline) {
    Bounds bounds = {outline->points[0], outline->points[0]};
    for (int i = 1; i < outline->count; i++)
        bounds = bounds_with(bounds, outline->points[i]);
    outline->centre = bounds_centre(bounds);
    outline->radius = fmax(vec3_length(bounds_size(bounds)) / 2, 1e-6);
}

static bool has_same_points(const Outline *a, const Outline *b) {
    bool same = a->count == b->count;
    for (int i = 0; same && i < a->count; i++)
        same = vec3_distance(a->points[i], b->points[i]) == 0;
    return same;
}

bool outline_equal(const Outline *a, const Outline *b) {
    return has_same_points(a, b) && a->fov == b->fov && a->aspect == b->aspect;
}

// Equal outlines stay as they are, so that runs with the same motion keep the camera of a lone run.
void outline_merge(Outline *outline, const Outline *other) {
    if (outline->count == 0)
        *outline = *other;
    bool same = has_same_points(outline, other);
    for (int i = 0; !same && i < other->count; i++)
        outline_add(outline, other->points[i]);
    outline->fov = fmin(outline->fov, other->fov);
    outline->aspect = fmin(outline->aspect, other->aspect);
    outline_close(outline);
}

Ball outline_ball_around(const Collider *solid) {
    Bounds extent = collider_extent(solid);
    Rigid pose = collider_pose(solid, 0);
    return (Ball){rigid_apply(&pose, bounds_centre(extent)),
                  solid->shape == COLLIDER_SPHERE ? solid->radius
                                                  : vec3_length(bounds_size(extent)) / 2};
}

Vec3 outline_farthest_of(const Collider *solid, const Rigid *pose, Vec3 direction) {
    Vec3 own = {vec3_dot(direction, pose->x), vec3_dot(direction, pose->y),
                vec3_dot(direction, pose->z)};
    Bounds core = solid->shape == COLLIDER_MESH
                      ? collider_extent(solid)
                      : (Bounds){vec3_scale(solid->half_extents, -1), solid->half_extents};
    Vec3 corner = bounds_corner(core, (own.x > 0) + 2 * (own.y > 0) + 4 * (own.z > 0));
    return vec3_along(rigid_apply(pose, corner), direction, solid->radius);
}

// The outline is the farthest point in each of many directions.
void outline_add_pose(Outline *outline, const World *world, const Float3 *positions) {
    const SimSpec *physics = &world->physics;
    int count = world->cloth.vertex_count;
    double size = 0;
    for (int i = 0; i < physics->cloth_count; i++)
        size = fmax(size, cloth_size(&physics->cloths[i]));
    for (int k = 0; k < DIRECTIONS; k++) {
        Vec3 direction = direction_of(k);
        Vec3 *farthest = &outline->points[k];
        if (outline->count == 0)
            *farthest = vec3_from(positions[0]);
        for (int i = 0; i < count; i += 1 + count / MOST_TESTED)
            keep_farther(farthest, vec3_from(positions[i]), direction);
    }
    for (const Collider *solid = physics->colliders;
         solid < physics->colliders + physics->collider_count; solid++) {
        Ball ball = outline_ball_around(solid);
        if (solid->shape == COLLIDER_PLANE || ball.radius >= size ||
            vec3_distance(ball.centre, vec3_from(positions[count / 2])) >= 2 * size)
            continue;
        Rigid pose = collider_pose(solid, 0);
        for (int k = 0; k < DIRECTIONS; k++)
            keep_farther(&outline->points[k], outline_farthest_of(solid, &pose, direction_of(k)),
                         direction_of(k));
    }
    outline->count = DIRECTIONS;
    outline_close(outline);
}
