#include "collision/intersection.h"

#include <string.h>

enum { CROSSES_LAYER = 1, CROSSES_COLLIDER = 2, INSIDE_COLLIDER = 4 }; // a point's flags

static const float FACES_OUT = 0.5F; // the least cosine between a pair's normal and the collider's

bool intersect_edge_triangle(const Vec3 edge[2], const Vec3 triangle[3], EdgeTriangleHit *hit) {
    Vec3 span = vec3_sub(edge[1], edge[0]);
    Vec3 to[3];
    for (int k = 0; k < 3; k++)
        to[k] = vec3_sub(triangle[k], edge[0]);
    Vec3 normal = vec3_cross(vec3_sub(to[1], to[0]), vec3_sub(to[2], to[0]));
    double depth = vec3_dot(to[0], normal);
    double rate = vec3_dot(span, normal);
    if (!(depth * (rate - depth) > 0))
        return false;
    Vec3 weights = vec3_scale((Vec3){vec3_dot(vec3_cross(to[1], to[2]), span),
                                     vec3_dot(vec3_cross(to[2], to[0]), span),
                                     vec3_dot(vec3_cross(to[0], to[1]), span)},
                              1 / rate);
    *hit = (EdgeTriangleHit){vec3_mul_add(edge[0], span, depth / rate), depth / rate, weights,
                             vec3_unit(normal)};
    return weights.x >= 0 && weights.y >= 0 && weights.z >= 0 &&
           weights.x + weights.y + weights.z > 0.5;
}

bool intersection_hit(const CollisionMesh *mesh, const Float4 *pose, Intersection intersection,
                      EdgeTriangleHit *hit) {
    if (!is_edge_through_triangle(mesh, intersection))
        return false;
    Vec3 edge[2];
    Vec3 triangle[3];
    for (int k = 0; k < 2; k++)
        edge[k] = vec3_of(pose[primitive_corner(mesh, intersection.primitive, k)]);
    for (int k = 0; k < 3; k++)
        triangle[k] = vec3_of(pose[primitive_corner(mesh, intersection.other, k)]);
    return intersect_edge_triangle(edge, triangle, hit);
}

typedef struct Search Search;
typedef void PairCheck(Search *search, int primitive, int other);

struct Search {
    const CollisionMesh *mesh;
    Isa isa;
    IntersectionArray *list;
    IntersectionCount found;
    PairCheck *check;
};

static void check_overlaps(void *context, Overlaps *overlaps) {
    Search *search = context;
    for (int i = 0; i < overlaps->count; i++)
        search->check(search, overlap_first(overlaps, i), overlap_second(overlaps, i));
}

static void check_pairs(Search *search, int leaf, PrimitiveType type, PairCheck *check) {
    search->check = check;
    collision_mesh_visit_overlaps(search->mesh, leaf, type, false, search->isa, check_overlaps,
                                  search);
}

static void note(Search *search, int primitive, int other, Vec3 place) {
    if (search->found.count++ == 0)
        search->found.place = place;
    if (search->list)
        ARRAY_PUSH(search->list, (Intersection){primitive, other});
}

static void check_edge_triangle(Search *search, int edge, int triangle) {
    EdgeTriangleHit hit;
    if (intersection_hit(search->mesh, search->mesh->end, (Intersection){edge, triangle}, &hit))
        note(search, edge, triangle, hit.place);
}

static void gather_pair(const CollisionMesh *mesh, PairType type, int primitive, int other,
                        Vec3 points[4]) {
    for (int k = 0; k < 4; k++)
        points[k] = vec3_of(mesh->end[pair_point(mesh, type, primitive, other, k)]);
}

// For a cloth's primitive, and the core of a sphere or capsule.
static void check_within_radius(Search *search, int primitive, int other) {
    const CollisionMesh *mesh = search->mesh;
    float radius =
        primitive_object(mesh, primitive)->radius + primitive_object(mesh, other)->radius;
    if (radius == 0)
        return;
    PairType type = primitive_leaf(mesh, primitive)->type == PRIMITIVE_EDGE ? PAIR_EDGE_EDGE
                                                                            : PAIR_VERTEX_TRIANGLE;
    Vec3 points[4];
    double weights[4];
    gather_pair(mesh, type, primitive, other, points);
    Vec3 span = closest_points(type, points, weights);
    if (vec3_length(span) < radius - PENETRATION_TOLERANCE)
        note(search, primitive, other,
             type == PAIR_EDGE_EDGE ? vec3_mix(points[0], points[1], weights[1])
                                    : vec3_sub(points[0], span));
}

static bool is_inside_collider(const CollisionMesh *mesh, const ColliderSet *colliders,
                               const BvhLeaf *leaf, int point) {
    const CollisionObject *cloth = leaf_object(mesh, leaf);
    if (cloth->ignores_colliders)
        return false;
    int side = point_side_index(mesh, point);
    if (colliders->inside && colliders->inside[side])
        return true;
    Vec3 place = vec3_of(mesh->end[point]);
    for (const ColliderState *plane = colliders->states;
         plane < colliders->states + colliders->count && plane->collider->shape == SHAPE_PLANE;
         plane++) {
        Transform transform = collider_transform(plane->collider, mesh->time);
        if (object_meets_collider(cloth, plane - colliders->states) &&
            plane_side(plane, side) * transform_inverse_point(&transform, place).y <
                -PENETRATION_TOLERANCE)
            return true;
    }
    for (const CollisionObject *box = mesh->objects + mesh->cloth_count;
         box < mesh->objects + mesh->object_count; box++) {
        if (box->collider->shape == SHAPE_BOX && object_meets_collider(cloth, -1 - box->id) &&
            aabbs_overlap(&leaf->box, box->bvhs[PRIMITIVE_VERTEX].nodes) &&
            collider_signed_distance(box->collider,
                                     transform_inverse_point(&box->end_transform, place)) <
                -PENETRATION_TOLERANCE)
            return true;
    }
    return false;
}

static void search_leaf(Search *search, const ColliderSet *colliders, int number) {
    const CollisionMesh *mesh = search->mesh;
    const BvhLeaf *leaf = &mesh->leaves[number];
    const CollisionObject *object = leaf_object(mesh, leaf);
    bool has_capsules = false;
    for (int i = mesh->cloth_count; i < mesh->object_count; i++)
        has_capsules |= mesh->objects[i].collider->shape == SHAPE_CAPSULE;
    if (leaf->type == PRIMITIVE_EDGE)
        check_pairs(search, number, PRIMITIVE_TRIANGLE, check_edge_triangle);
    if (leaf->type == PRIMITIVE_EDGE && !object->collider && has_capsules)
        check_pairs(search, number, PRIMITIVE_EDGE, check_within_radius);
    if (leaf->type == PRIMITIVE_VERTEX && object->radius > 0)
        check_pairs(search, number, PRIMITIVE_TRIANGLE, check_within_radius);
    for (int column = 0;
         leaf->type == PRIMITIVE_VERTEX && !object->collider && column < leaf->count; column++) {
        int point = leaf->corners[0][column];
        if (is_inside_collider(mesh, colliders, leaf, point))
            note(search, MAX_LANES * number + column, -1, vec3_of(mesh->end[point]));
    }
}

IntersectionCount find_intersections(const CollisionMesh *mesh, const ColliderSet *colliders,
                                     IntersectionArray *list, Isa isa, const Worker *worker) {
    Range own = team_partition(worker, mesh->leaf_count);
    for (BvhLeaf *leaf = mesh->leaves + own.begin; leaf < mesh->leaves + own.end; leaf++) {
        if (leaf_object(mesh, leaf)->moves)
            ISA_PICK(bvh_fit_leaf, isa)
        (leaf, mesh->end, mesh->end, leaf_object(mesh, leaf)->radius);
    }
    team_barrier(worker);
    collision_mesh_fit_nodes(mesh, worker);
    // The team finds the few leaves that have any, and one worker then takes those in order.
    for (int leaf = worker->index; leaf < mesh->leaf_count; leaf += worker->count) {
        Search trial = {.mesh = mesh, .isa = isa};
        search_leaf(&trial, colliders, leaf);
        mesh->leaf_intersects[leaf] = trial.found.count > 0;
    }
    team_barrier(worker);
    Search search = {.mesh = mesh, .isa = isa, .list = list};
    for (int leaf = 0; worker->index == 0 && leaf < mesh->leaf_count; leaf++) {
        if (mesh->leaf_intersects[leaf])
            search_leaf(&search, colliders, leaf);
    }
    return search.found;
}

static void check_touching(Search *search, int vertex, int triangle) {
    const CollisionObject *other = primitive_object(search->mesh, triangle);
    Vec3 points[4];
    gather_pair(search->mesh, PAIR_VERTEX_TRIANGLE, vertex, triangle, points);
    if (!other->collider && other != primitive_object(search->mesh, vertex) &&
        vec3_length(closest_points(PAIR_VERTEX_TRIANGLE, points, (double[4]){0})) <
            PENETRATION_TOLERANCE)
        note(search, vertex, triangle, points[0]);
}

IntersectionCount find_touching_cloths(const CollisionMesh *mesh, Isa isa) {
    Search search = {.mesh = mesh, .isa = isa};
    for (int i = 0; i < mesh->leaf_count && mesh->cloth_count > 1; i++) {
        if (mesh->leaves[i].type == PRIMITIVE_VERTEX && mesh->leaf_objects[i] < mesh->cloth_count)
            check_pairs(&search, i, PRIMITIVE_TRIANGLE, check_touching);
    }
    return search.found;
}

static bool has_collider(const CollisionMesh *mesh, int primitive, int other) {
    return primitive_object(mesh, primitive)->collider || primitive_object(mesh, other)->collider;
}

void intersections_mark_points(Intersections *intersections, const CollisionMesh *mesh) {
    uint8_t *flags = intersections->flags;
    memset(flags, 0, (size_t)mesh->point_count);
    for (int i = 0; i < intersections->list.count; i++) {
        Intersection intersection = intersections->list.items[i];
        if (intersection.other < 0)
            flags[primitive_corner(mesh, intersection.primitive, 0)] |= INSIDE_COLLIDER;
        if (!is_edge_through_triangle(mesh, intersection))
            continue;
        uint8_t flag = has_collider(mesh, intersection.primitive, intersection.other)
                           ? CROSSES_COLLIDER
                           : CROSSES_LAYER;
        for (int k = 0; k < 3; k++) {
            flags[primitive_corner(mesh, intersection.primitive, k)] |= flag;
            flags[primitive_corner(mesh, intersection.other, k)] |= flag;
        }
    }
}

bool intersections_are_near(const Intersections *intersections, const CollisionMesh *mesh,
                            PairType type, const Candidate *candidate) {
    if (intersections->list.count == 0 || candidate->radius > 0)
        return false;
    int flags[2] = {0};
    for (int k = 0; k < 4; k++)
        flags[k >= pair_first_count(type)] |= intersections->flags[candidate->points[k]];
    return has_collider(mesh, candidate->primitives[0], candidate->primitives[1])
               ? flags[0] & flags[1] & CROSSES_COLLIDER || (flags[0] | flags[1]) & INSIDE_COLLIDER
               : flags[0] & flags[1] & CROSSES_LAYER;
}

void intersections_find_normals(const Intersections *intersections, const CollisionMesh *mesh) {
    const uint8_t *flags = intersections->flags;
    for (const CollisionObject *solid = mesh->objects + mesh->cloth_count;
         solid < mesh->objects + mesh->object_count; solid++) {
        Float4 *normals = intersections->normals + solid->first_point;
        const Float4 *at = mesh->start + solid->first_point;
        const uint8_t *own = flags + solid->first_point;
        memset(normals, 0, (size_t)solid->point_count * sizeof *normals);
        for (int i = 0; i < solid->mesh->triangle_count && solid->winding != 0; i++) {
            const int32_t *corner = solid->mesh->triangles[i].corner;
            if (!(own[corner[0]] | own[corner[1]] | own[corner[2]]))
                continue;
            Float3 normal = float3_cross(float3_of(at[corner[1]] - at[corner[0]]),
                                         float3_of(at[corner[2]] - at[corner[0]]));
            for (int k = 0; k < 3; k++)
                normals[corner[k]] += float4_from(normal) * (float)solid->winding;
        }
    }
}

// The pair's normal leads from its second primitive to its first, whose weights are positive.
bool intersections_is_outside(const Intersections *intersections, const int32_t points[4],
                              Float4 weights, Float3 normal) {
    Float4 outwards = {0};
    for (int k = 0; k < 4; k++)
        outwards -= intersections->normals[points[k]] * weights[k];
    return float4_dot(outwards, float4_from(normal)) >
           FACES_OUT * sqrtf(float4_dot(outwards, outwards));
}
