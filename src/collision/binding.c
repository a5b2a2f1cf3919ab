#include "collision/binding.h"

#include "collision/mesh_query.h"

// A patch's radius is this many times the offset, and at least the size of the nearest triangle.
static const double PATCH_RADIUS = 2;

// Where the patch's rim would land on a surface that faces another way, it is halved this often.
enum { RIM_TRIES = 6 };

static MeshPlace place_of(const MeshPoint *point) {
    return (MeshPlace){point->corners, float3_from(point->barycentric)};
}

static Vec3 point_at(const InterpolatedPose *vertices, MeshPlace place) {
    Vec3 corners[3];
    pose_corners(vertices, place.corners, corners);
    return vec3_mul_add(vec3_mix(corners[0], corners[1], place.barycentric.y),
                        vec3_sub(corners[2], corners[0]), place.barycentric.z);
}

static Vec3 area_vector(const InterpolatedPose *vertices, Triangle triangle) {
    Vec3 corners[3];
    pose_corners(vertices, triangle, corners);
    return vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
}

// Its axes halve the angles between the patch's two spans, which a shear does not turn.
static Transform patch_frame(const Binding *binding, const InterpolatedPose *vertices) {
    Vec3 spans[2];
    for (int k = 0; k < 2; k++)
        spans[k] = vec3_unit(vec3_sub(point_at(vertices, binding->rim[2 * k]),
                                      point_at(vertices, binding->rim[2 * k + 1])));
    Vec3 x = vec3_unit(vec3_add(spans[0], spans[1]));
    Vec3 y = vec3_unit(vec3_sub(spans[1], spans[0]));
    Transform frame = {.x = x, .y = y, .z = vec3_cross(x, y)};
    frame = fabs(vec3_dot(frame.z, frame.z) - 1) < 1e-6 ? frame : TRANSFORM_IDENTITY;
    frame.origin = point_at(vertices, binding->nearest);
    return frame;
}

static MeshPlace find_rim(const PosedMesh *mesh, const MeshPoint *nearest, Vec3 radius) {
    Vec3 normal = area_vector(&mesh->vertices, nearest->corners);
    MeshPoint found = *nearest;
    for (int i = 0; i < RIM_TRIES; i++, radius = vec3_scale(radius, 0.5)) {
        mesh_closest_point(mesh, vec3_add(nearest->point, radius), INFINITY, &found);
        if (vec3_dot(area_vector(&mesh->vertices, found.corners), normal) >= 0)
            break;
    }
    return place_of(&found);
}

Binding binding_make(const Collider *collider, Vec3 point) {
    Transform start = collider_transform(collider, 0);
    Binding binding = {.offset = transform_inverse_point(&start, point)};
    PosedMesh mesh = {&collider->bvh, still_pose(collider->core.mesh.positions)};
    MeshPoint nearest;
    if (!animated_mesh_deforms(&collider->core) ||
        !mesh_closest_point(&mesh, binding.offset, INFINITY, &nearest))
        return binding;
    Vec3 area = area_vector(&mesh.vertices, nearest.corners);
    Transform tangents =
        transform_from_y_axis((Vec3){0}, vec3_length(area) > 0 ? vec3_unit(area) : (Vec3){0, 1, 0});
    double radius = fmax(PATCH_RADIUS * nearest.distance, sqrt(vec3_length(area)));
    binding.nearest = place_of(&nearest);
    for (int k = 0; k < COUNT_OF(binding.rim); k++)
        binding.rim[k] = find_rim(
            &mesh, &nearest, vec3_scale(k < 2 ? tangents.x : tangents.z, k % 2 ? -radius : radius));
    Transform frame = patch_frame(&binding, &mesh.vertices);
    binding.offset = transform_inverse_point(&frame, binding.offset);
    binding.has_patch = true;
    return binding;
}

Vec3 binding_follow(const Binding *binding, const MeshPose *pose) {
    Transform frame =
        binding->has_patch ? patch_frame(binding, &pose->vertices) : TRANSFORM_IDENTITY;
    return transform_point(&pose->transform, transform_point(&frame, binding->offset));
}
