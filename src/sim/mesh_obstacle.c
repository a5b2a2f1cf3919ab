// A triangle mesh as an obstacle. Both its sides collide, so it may be open and wound any way; but
// a point that it encloses is led out.
#include "sim/body.h"

#include <string.h>

static const double LOOK_AHEAD = 3; // reaches that a search covers, so that the next can wait

bool mesh_obstacle_build(Obstacle *obstacle, const Body *body, Arena *arena) {
    const Bvh *shared = &obstacle->collider->bvh;
    MeshObstacle *mesh = obstacle->mesh = ARENA_NEW(arena, MeshObstacle, 1);
    if (!mesh)
        return false;
    *mesh = (MeshObstacle){.bvh = *shared,
                           .next_shape = shared->pose,
                           .seen_at = field3_new(arena, body->slot_count),
                           .room = ARENA_NEW(arena, float, body->slot_count)};
    if (obstacle->collider->cache.poses) {
        mesh->bvh.nodes = ARENA_NEW(arena, BvhNode, shared->node_count);
        mesh->bvh.pose = (InterpolatedPose){0};
        if (mesh->bvh.nodes)
            memcpy(mesh->bvh.nodes, shared->nodes, (size_t)shared->node_count * sizeof(BvhNode));
    }
    return !arena->failed;
}

// The farthest that a point of the surface goes from one shape to another.
static double farthest_move(const Bvh *bvh, const InterpolatedPose *from,
                            const InterpolatedPose *to) {
    double max = 0;
    for (int i = 0; i < 3 * bvh->triangle_count; i++) {
        int vertex = bvh->triangles[i / 3].corner[i % 3];
        max = fmax(max,
                   vec3_distance(interpolated_point(from, vertex), interpolated_point(to, vertex)));
    }
    return max;
}

// Returns a bound on how far it moves the surface in this round.
static double deform(MeshObstacle *mesh, const VertexCache *cache, double time,
                     double round_seconds) {
    InterpolatedPose shape = vertex_cache_at(cache, time);
    mesh->next_shape = vertex_cache_at(cache, time + round_seconds);
    if (shape.from != mesh->bvh.pose.from) {
        bvh_refit(&mesh->bvh, shape);
        mesh->cache_stride = farthest_move(&mesh->bvh, &(InterpolatedPose){shape.from, shape.to, 0},
                                           &(InterpolatedPose){shape.from, shape.to, 1});
    }
    mesh->bvh.pose = shape;
    return mesh->next_shape.from == shape.from
               ? mesh->cache_stride * (mesh->next_shape.fraction - shape.fraction)
               : farthest_move(&mesh->bvh, &shape, &mesh->next_shape);
}

void mesh_obstacle_update(Obstacle *obstacle, double time, double round_seconds) {
    const Collider *collider = obstacle->collider;
    MeshObstacle *mesh = obstacle->mesh;
    double deformed =
        collider->cache.poses ? deform(mesh, &collider->cache, time, round_seconds) : 0;
    mesh->pose = collider_pose(collider, time);
    mesh->next_pose = collider_pose(collider, time + round_seconds);
    Bounds bounds = {vec3_from(mesh->bvh.nodes->low), vec3_from(mesh->bvh.nodes->high)};
    double carried = 0;
    for (int i = 0; i < 8; i++) {
        Vec3 corner = bounds_corner(bounds, i);
        double move = vec3_distance(transform_point(&mesh->pose, corner),
                                    transform_point(&mesh->next_pose, corner));
        carried = move > carried ? move : carried; // fmax here crashes gcc 12 for AArch64
    }
    mesh->stride = deformed + carried;
}

static Vec3 surface_move(const MeshObstacle *mesh, const Nearest *nearest) {
    Vec3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] =
            interpolated_point(&mesh->next_shape, mesh->bvh.triangles[nearest->triangle].corner[k]);
    return vec3_sub(transform_point(&mesh->next_pose, triangle_at(corners, nearest->weights)),
                    transform_point(&mesh->pose, nearest->point));
}

// For a point that is right on the surface: the triangle's normal, on the side where cloth
// belongs, or else on top.
static Vec3 way_off(const MeshObstacle *mesh, const Nearest *nearest, double gap) {
    Vec3 corners[3];
    bvh_corners(&mesh->bvh, nearest->triangle, corners);
    Vec3 normal =
        vec3_unit(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    normal = vec3_scale(normal, transform_vector(&mesh->pose, normal).y < 0 ? -1 : 1);
    return vec3_scale(normal, bvh_encloses(&mesh->bvh, vec3_mul_add(nearest->point, normal, gap)) !=
                                      mesh->is_room
                                  ? -1
                                  : 1);
}

Touch mesh_obstacle_touch(const Obstacle *obstacle, const Body *body, int slot, Float3 position,
                          float reach) {
    const MeshObstacle *mesh = obstacle->mesh;
    Vec3 point = transform_inverse_point(&mesh->pose, vec3_add(vec3_from(position), body->origin));
    int32_t *sides = &obstacle->sides[slot];
    bool inside = *sides & obstacle->side_bit;
    Nearest nearest;
    bool found = bvh_nearest(&mesh->bvh, point,
                             inside ? INFINITY : LOOK_AHEAD * (reach + obstacle->gap), &nearest);
    // Only a point that is deep in its gap can have slipped in, and none of a whole surface.
    if (found && (inside || (nearest.distance < obstacle->gap / 2 && !mesh->is_room &&
                             !body->cloth->whole_surface)))
        inside = bvh_encloses(&mesh->bvh, point);
    *sides = inside ? *sides | obstacle->side_bit : *sides & ~obstacle->side_bit;
    field3_set(mesh->seen_at, slot, position);
    mesh->room[slot] = inside ? 0 : (float)nearest.distance;
    double height = inside ? -nearest.distance : nearest.distance;
    if (!found || height - obstacle->gap >= reach)
        return (Touch){.clearance = INFINITY};
    Vec3 normal = nearest.distance > 1e-3 * obstacle->gap
                      ? vec3_scale(vec3_sub(point, nearest.point), 1 / height)
                      : way_off(mesh, &nearest, obstacle->gap);
    return (Touch){
        (float)(height - obstacle->gap), float3_from(transform_vector(&mesh->pose, normal)),
        float3_from(vec3_scale(surface_move(mesh, &nearest), 1.0 / body->cloth->pace.substeps))};
}
