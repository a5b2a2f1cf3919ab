// The plane that a triangle mesh gives a vertex. Both sides of a mesh collide, so it may be open
// and wound any way. A vertex that the mesh encloses is led out.
#include "collision/distance.h"
#include "contact/collider_planes.h"

static const double LOOK_AHEAD = 3; // a search covers this many reaches, so that the next can wait

// How far a point of the surface moves in the update.
static Vec3 surface_displacement(const MeshMotion *mesh, const MeshPoint *closest) {
    Vec3 corners[3];
    pose_corners(&mesh->end.vertices, closest->corners, corners);
    return vec3_sub(
        transform_point(&mesh->end.transform, triangle_point(corners, closest->barycentric)),
        transform_point(&mesh->start_transform, closest->point));
}

// By its winding, and of any length.
static Vec3 triangle_normal(const MeshMotion *mesh, const MeshPoint *closest) {
    Vec3 corners[3];
    pose_corners(&mesh->start.vertices, closest->corners, corners);
    return vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
}

// Enclosure is slow to test. A vertex may have got in if it is behind a closed mesh's surface, or,
// with no CCD to stop it, deep in its offset.
static bool may_be_inside(const PosedCollider *collider, const Cloth *cloth, Vec3 point,
                          const MeshPoint *closest) {
    const MeshMotion *mesh = collider->mesh;
    if (mesh->contains_cloth)
        return false;
    if (!cloth->def->surface_contact)
        return closest->distance < collider->offset / 2;
    return collider->state->collider->winding *
               vec3_dot(triangle_normal(mesh, closest), vec3_sub(point, closest->point)) <
           0;
}

// For a vertex that is right on the surface: the triangle's normal, on the side where cloth
// belongs, or else on top.
static Vec3 outward_normal(const MeshMotion *mesh, const MeshPoint *closest, double offset) {
    Vec3 normal = vec3_unit(triangle_normal(mesh, closest));
    normal = vec3_scale(normal, transform_vector(&mesh->start_transform, normal).y < 0 ? -1 : 1);
    bool leads_in = mesh_encloses(&mesh->start, vec3_mul_add(closest->point, normal, offset));
    return vec3_scale(normal, leads_in != mesh->contains_cloth ? -1 : 1);
}

ClosestQuery mesh_collider_query(const PosedCollider *collider, const Cloth *cloth, int slot,
                                 Float3 position, float reach) {
    const MeshMotion *mesh = collider->mesh;
    bool inside = collider->sides[slot] & collider->state->side_bit;
    vec3_array_set(mesh->cached_at, slot, position);
    return (ClosestQuery){transform_inverse_point(&mesh->start_transform,
                                                  vec3_add(vec3_from(position), cloth->origin)),
                          inside ? INFINITY : LOOK_AHEAD * (reach + collider->offset)};
}

ColliderPlane mesh_collider_plane(const PosedCollider *collider, const Cloth *cloth, int slot,
                                  Vec3 point, const MeshPoint *closest, float reach) {
    const MeshMotion *mesh = collider->mesh;
    int32_t *sides = &collider->sides[slot];
    int32_t bit = collider->state->side_bit;
    bool inside = *sides & bit;
    bool found = closest->triangle >= 0;
    bool is_near = found && closest->distance - collider->offset < reach;
    if (found && (inside || (is_near && may_be_inside(collider, cloth, point, closest))))
        inside = mesh_encloses(&mesh->start, point);
    *sides = inside ? *sides | bit : *sides & ~bit;
    mesh->cached_distance[slot] = inside ? 0 : (float)closest->distance;
    double height = inside ? -closest->distance : closest->distance;
    if (!found || height - collider->offset >= reach)
        return (ColliderPlane){.separation = INFINITY};
    Vec3 normal = closest->distance > 1e-3 * collider->offset
                      ? vec3_scale(vec3_sub(point, closest->point), 1 / height)
                      : outward_normal(mesh, closest, collider->offset);
    return (ColliderPlane){(float)(height - collider->offset),
                           float3_from(transform_vector(&mesh->start_transform, normal)),
                           float3_from(vec3_scale(surface_displacement(mesh, closest),
                                                  1.0 / cloth->substeps_per_update))};
}
