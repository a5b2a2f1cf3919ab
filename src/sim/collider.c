#include "sim/collider.h"

#include <string.h>

static const double ON_SURFACE = 1e-6; // m
static const double ROOM_DEPTH = 0.05; // of a mesh's diagonal

Transform collider_pose(const Collider *collider, double time) {
    Transform moved = track_at(&collider->track, time);
    return transform_compose(&moved, &collider->frame);
}

Bounds collider_extent(const Collider *collider) {
    if (collider->shape == COLLIDER_MESH)
        return (Bounds){vec3_from(collider->bvh.nodes->low), vec3_from(collider->bvh.nodes->high)};
    Vec3 half = vec3_mul_add(collider->half_extents, (Vec3){1, 1, 1}, collider->radius);
    return (Bounds){vec3_scale(half, -1), half};
}

double collider_height(const Collider *collider, Vec3 point) {
    Nearest nearest;
    if (collider->shape == COLLIDER_PLANE)
        return point.y;
    if (collider->shape == COLLIDER_MESH)
        return bvh_encloses(&collider->bvh, point) &&
                       bvh_nearest(&collider->bvh, point, INFINITY, &nearest)
                   ? -nearest.distance
                   : 1;
    Vec3 beyond =
        vec3_sub((Vec3){fabs(point.x), fabs(point.y), fabs(point.z)}, collider->half_extents);
    return vec3_length(vec3_max(beyond, (Vec3){0})) +
           fmin(fmax(beyond.x, fmax(beyond.y, beyond.z)), 0) - collider->radius;
}

Census collider_census(const Collider *collider, const Mesh *cloth, const int32_t *weld_map,
                       int8_t *places) {
    Transform pose = collider_pose(collider, 0);
    Census census = {0};
    double deepest = 0;
    for (int i = 0; i < cloth->vertex_count; i++) {
        double height =
            weld_map && weld_map[i] < 0
                ? 0
                : collider_height(collider,
                                  transform_inverse_point(&pose, vec3_from(cloth->positions[i])));
        census.outside += height > ON_SURFACE;
        census.inside += height < -ON_SURFACE;
        deepest = fmax(deepest, -height);
        if (places)
            places[i] = (int8_t)((height > ON_SURFACE) - (height < -ON_SURFACE));
    }
    if (collider->shape != COLLIDER_MESH || census.outside > census.inside ||
        deepest < ROOM_DEPTH * vec3_length(bounds_size(collider_extent(collider))))
        return census;
    if (places)
        memset(places, 1, (size_t)cloth->vertex_count);
    return (Census){.outside = census.inside + census.outside, .is_room = true};
}
