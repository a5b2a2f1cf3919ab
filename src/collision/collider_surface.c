#include "collision/collider_surface.h"

#include "collision/distance.h"

ColliderMotion collider_motion(ColliderState *state, double start_time, double end_time) {
    return (ColliderMotion){state, collider_state_at(state, start_time),
                            collider_state_at(state, end_time)};
}

double collider_deformation(const ColliderMotion *motion) {
    InterpolatedPose start = motion->start.vertices;
    InterpolatedPose end = motion->end.vertices;
    if (start.sample != end.sample)
        return mesh_max_displacement(&motion->state->collider->core.mesh, start, end);
    collider_state_pose(motion->state, start);
    return motion->state->sample_displacement * (end.fraction - start.fraction);
}

// These two work in the collider's own frame.
static SurfacePoint closest_on_shape(const Collider *collider, Vec3 point) {
    Vec3 beyond =
        vec3_sub((Vec3){fabs(point.x), fabs(point.y), fabs(point.z)}, collider->half_extents);
    double most = fmax(beyond.x, fmax(beyond.y, beyond.z));
    Vec3 away = most > 1e-9        ? vec3_unit(vec3_max(beyond, (Vec3){0}))
                : most == beyond.x ? (Vec3){1, 0, 0}
                : most == beyond.y ? (Vec3){0, 1, 0}
                                   : (Vec3){0, 0, 1};
    Vec3 normal = collider->shape == SHAPE_PLANE
                      ? (Vec3){0, 1, 0}
                      : (Vec3){copysign(away.x, point.x), copysign(away.y, point.y),
                               copysign(away.z, point.z)};
    double distance = collider_signed_distance(collider, point);
    return (SurfacePoint){vec3_mul_add(point, normal, -distance), normal, distance, .triangle = -1};
}

static void triangle_corners(const ColliderMotion *motion, const MeshPose *pose, int triangle,
                             Vec3 corners[3]) {
    pose_corners(&pose->vertices, motion->state->collider->core.mesh.triangles[triangle], corners);
}

// Its z is the triangle's normal. Other shapes have the identity.
static Transform triangle_frame(const ColliderMotion *motion, int triangle) {
    Transform frame = TRANSFORM_IDENTITY;
    Vec3 at[3];
    if (triangle < 0)
        return frame;
    triangle_corners(motion, &motion->start, triangle, at);
    frame.x = vec3_unit(vec3_sub(at[1], at[0]));
    frame.z = vec3_unit(vec3_cross(frame.x, vec3_sub(at[2], at[0])));
    frame.y = vec3_cross(frame.z, frame.x);
    return frame;
}

static SurfacePoint point_on_mesh(const ColliderMotion *motion, int triangle, Vec3 barycentric) {
    Vec3 start[3];
    Vec3 end[3];
    triangle_corners(motion, &motion->start, triangle, start);
    triangle_corners(motion, &motion->end, triangle, end);
    Vec3 point = triangle_point(start, barycentric);
    return (SurfacePoint){point,    triangle_frame(motion, triangle).z,
                          0,        vec3_sub(triangle_point(end, barycentric), point),
                          triangle, barycentric};
}

static SurfacePoint closest_on_mesh(const ColliderMotion *motion, Vec3 point, double reach) {
    PosedMesh mesh = collider_state_pose(motion->state, motion->start.vertices);
    MeshPoint found;
    if (!mesh_closest_point(&mesh, point, reach, &found))
        return (SurfacePoint){.distance = INFINITY};
    SurfacePoint closest = point_on_mesh(motion, found.triangle, found.barycentric);
    closest.distance = found.distance;
    return closest;
}

static SurfacePoint in_world(const ColliderMotion *motion, SurfacePoint point) {
    point.point = transform_point(&motion->start.transform, point.point);
    point.normal = transform_vector(&motion->start.transform, point.normal);
    return point;
}

bool collider_closest_point(const ColliderMotion *motion, Vec3 point, double reach,
                            SurfacePoint *closest) {
    const Collider *collider = motion->state->collider;
    Vec3 local = transform_inverse_point(&motion->start.transform, point);
    *closest =
        in_world(motion, collider->shape == SHAPE_MESH ? closest_on_mesh(motion, local, reach)
                                                       : closest_on_shape(collider, local));
    return closest->distance <= reach;
}

SurfaceAnchor collider_anchor(const ColliderMotion *motion, const SurfacePoint *point) {
    Transform turn = motion->start.transform;
    turn.origin = (Vec3){0};
    Transform frame = triangle_frame(motion, point->triangle);
    Vec3 place = point->triangle < 0
                     ? transform_inverse_point(&motion->start.transform, point->point)
                     : point->barycentric;
    return (SurfaceAnchor){point->triangle, float3_from(place),
                           float3_from(transform_inverse_point(
                               &frame, transform_inverse_point(&turn, point->normal)))};
}

SurfacePoint collider_follow(const ColliderMotion *motion, SurfaceAnchor anchor) {
    Transform frame = triangle_frame(motion, anchor.triangle);
    Vec3 place = vec3_from(anchor.place);
    place.z = anchor.triangle < 0 ? place.z : 1 - place.x - place.y; // whatever the rounding
    SurfacePoint point = anchor.triangle < 0 ? (SurfacePoint){place, .triangle = -1}
                                             : point_on_mesh(motion, anchor.triangle, place);
    point.normal = transform_vector(&frame, vec3_from(anchor.normal));
    return in_world(motion, point);
}

Vec3 collider_carry(const ColliderMotion *motion, const SurfacePoint *anchor, Vec3 point) {
    Vec3 local = transform_inverse_point(&motion->start.transform, point);
    return vec3_sub(transform_point(&motion->end.transform, vec3_add(local, anchor->deformation)),
                    transform_point(&motion->start.transform, local));
}
