#include "contact/untangle.h"

// Metres. As negative separations, these set the pushes' speeds: along a contour's gradient, and
// straight out of a collider.
static const float DEPTH = 1e-3F;
static const float DEPTH_IN_COLLIDER = 4e-3F;

// A push out of a collider has no cached impulse, and gains its strength within a collision step.
// It counts as this load, so that it gets enough passes to overcome taut cloth.
static const float PUSHING_LOAD = 20;

// The most that the push may accelerate a point by, in m/s². A tight garment on a collider needs
// far more than loose layers do.
static const double MAX_LAYER_ACCELERATION = 100;
static const double MAX_COLLIDER_ACCELERATION = 5000;

// Where the gradient keeps turning, pushes would stir the cloth up. So against a collider, they
// stop at this relative speed, in m/s.
static const double MAX_UNTANGLE_SPEED = 0.1;

// Cloth lies along a collider where the cosine between their normals is over this.
static const double ALONGSIDE = 0.3;

// The direction for the edge to move in that shortens the contour fastest, within the triangles on
// its two sides.
static Vec3 contour_gradient(const CollisionMesh *mesh, int edge, const EdgeTriangleHit *hit) {
    Vec3 start = vec3_of(mesh->start[primitive_corner(mesh, edge, 0)]);
    Vec3 span = vec3_sub(vec3_of(mesh->start[primitive_corner(mesh, edge, 1)]), start);
    Edge opposite = edge_opposite_vertices(mesh, edge);
    Vec3 sum = {0};
    for (int k = 0; k < 2; k++) {
        if (opposite.end[k] < 0)
            continue;
        Vec3 inward =
            vec3_reject(vec3_sub(vec3_of(mesh->start[opposite.end[k]]), start), vec3_unit(span));
        Vec3 line = vec3_unit(vec3_cross(hit->normal, vec3_cross(span, inward)));
        line = vec3_scale(line, vec3_dot(line, inward) < 0 ? -1 : 1);
        sum = vec3_add(sum, vec3_mul_add(line, hit->normal,
                                         -vec3_dot(span, line) / vec3_dot(span, hit->normal)));
    }
    return sum;
}

// The gradients of single edges can oppose each other, so each point sums those that it is part of.
static void sum_gradients(const IntersectionArray *intersections, const CollisionMesh *mesh,
                          Float4 *gradients) {
    for (int i = 0; i < intersections->count; i++) {
        Intersection pair = intersections->items[i];
        for (int k = 0; k < 3 && is_edge_through_triangle(mesh, pair); k++)
            gradients[primitive_corner(mesh, pair.primitive, k)] =
                gradients[primitive_corner(mesh, pair.other, k)] = (Float4){0};
    }
    for (int i = 0; i < intersections->count; i++) {
        Intersection pair = intersections->items[i];
        EdgeTriangleHit hit;
        if (!intersection_hit(mesh, mesh->start, pair, &hit))
            continue;
        Vec3 gradient = contour_gradient(mesh, pair.primitive, &hit);
        Float4 limited =
            float4_from(float3_from(vec3_scale(gradient, 1 / fmax(vec3_length(gradient), 1))));
        for (int k = 0; k < 2; k++)
            gradients[primitive_corner(mesh, pair.primitive, k)] += limited;
        for (int k = 0; k < 3; k++)
            gradients[primitive_corner(mesh, pair.other, k)] -= limited;
    }
}

static Vec3 mean_gradient(const CollisionMesh *mesh, const Float4 *gradients, Intersection pair) {
    Float4 sum = {0};
    for (int k = 0; k < 2; k++)
        sum += gradients[primitive_corner(mesh, pair.primitive, k)];
    for (int k = 0; k < 3; k++)
        sum -= gradients[primitive_corner(mesh, pair.other, k)];
    return vec3_of(sum / 5);
}

static bool is_too_fast(const Surfaces *surfaces, const ContactConstraint *constraint) {
    Float4 move = {0};
    for (int k = 0; k < 4; k++)
        move += surfaces_displacement(surfaces, constraint->points[k]) * constraint->weights[k];
    return vec3_length(vec3_of(move)) >
           MAX_UNTANGLE_SPEED * surfaces->step.ticks * surfaces->tick_seconds;
}

// The mean of the normals of the triangles beside an edge, by their winding.
static Vec3 edge_normal(const CollisionMesh *mesh, int edge) {
    Vec3 start = vec3_of(mesh->start[primitive_corner(mesh, edge, 0)]);
    Vec3 span = vec3_sub(vec3_of(mesh->start[primitive_corner(mesh, edge, 1)]), start);
    Edge opposite = edge_opposite_vertices(mesh, edge);
    Vec3 sum = {0};
    for (int k = 0; k < 2 && opposite.end[k] >= 0; k++)
        sum = vec3_mul_add(
            sum,
            vec3_unit(vec3_cross(span, vec3_sub(vec3_of(mesh->start[opposite.end[k]]), start))),
            k ? -1 : 1);
    return vec3_unit(sum);
}

// Where cloth lies along a closed collider, the way out is plain. Gives the direction for the edge
// to move in, or returns false.
static bool find_way_out(const Surfaces *surfaces, Intersection pair, const EdgeTriangleHit *hit,
                         Vec3 *direction) {
    const CollisionMesh *mesh = &surfaces->mesh;
    bool edge_is_solid = primitive_object(mesh, pair.primitive)->collider;
    const CollisionObject *solid =
        primitive_object(mesh, edge_is_solid ? pair.primitive : pair.other);
    Vec3 normal = edge_normal(mesh, pair.primitive);
    if (solid->winding == 0 || fabs(vec3_dot(normal, hit->normal)) < ALONGSIDE)
        return false;
    *direction = vec3_scale(edge_is_solid ? vec3_scale(normal, -1) : hit->normal, solid->winding);
    return true;
}

static bool has_trapped_point(const Surfaces *surfaces, Intersection pair) {
    int holds = HOLD_NONE;
    for (int k = 0; k < 3; k++)
        holds |= surfaces->holds[primitive_corner(&surfaces->mesh, pair.primitive, k)] |
                 surfaces->holds[primitive_corner(&surfaces->mesh, pair.other, k)];
    return holds != HOLD_NONE;
}

// It is between the edge's nearer end and the triangle.
static ContactConstraint push_along(const CollisionMesh *mesh, Intersection pair,
                                    const EdgeTriangleHit *hit, Vec3 direction) {
    return (ContactConstraint){
        .normal = float3_from(vec3_unit(direction)),
        .points = {primitive_corner(mesh, pair.primitive, hit->fraction > 0.5),
                   primitive_corner(mesh, pair.other, 0), primitive_corner(mesh, pair.other, 1),
                   primitive_corner(mesh, pair.other, 2)},
        .weights = {1, (float)-hit->barycentric.x, (float)-hit->barycentric.y,
                    (float)-hit->barycentric.z}};
}

// Both ends of a cloth's edge may be outside, so it is pushed where it crosses.
static void push_out(ConstraintList *list, const Surfaces *surfaces, Intersection pair,
                     const EdgeTriangleHit *hit, Vec3 direction) {
    ContactConstraint constraint = push_along(&surfaces->mesh, pair, hit, direction);
    constraint.max_impulse = INFINITY;
    constraint.separation = -DEPTH_IN_COLLIDER;
    if (primitive_object(&surfaces->mesh, pair.other)->collider) {
        float far = (float)fmin(hit->fraction, 1 - hit->fraction);
        constraint.points[1] =
            primitive_corner(&surfaces->mesh, pair.primitive, hit->fraction <= 0.5);
        // Two corners stand for the collider's triangle, as a constraint has only four points.
        constraint.weights = (Float4){1 - far, far, -0.5F, -0.5F};
    }
    list->max_load = PUSHING_LOAD;
    constraints_add(list, surfaces, &constraint);
}

static void shorten_contour(ConstraintList *list, const Surfaces *surfaces, Intersection pair,
                            const EdgeTriangleHit *hit, Vec3 gradient) {
    const CollisionMesh *mesh = &surfaces->mesh;
    bool is_between_layers = !primitive_object(mesh, pair.primitive)->collider &&
                             !primitive_object(mesh, pair.other)->collider;
    double acceleration = fmin(vec3_length(gradient), 1) *
                          (is_between_layers ? MAX_LAYER_ACCELERATION : MAX_COLLIDER_ACCELERATION);
    ContactConstraint constraint = push_along(mesh, pair, hit, gradient);
    constraint.max_impulse =
        (float)(acceleration * surfaces->tick_seconds * surfaces->tick_seconds);
    constraint.separation = -DEPTH;
    if (is_between_layers || !is_too_fast(surfaces, &constraint))
        constraints_add(list, surfaces, &constraint);
}

void untangle_find_constraints(ConstraintList *list, const IntersectionArray *intersections,
                               const Surfaces *surfaces, Float4 *gradients) {
    const CollisionMesh *mesh = &surfaces->mesh;
    constraints_clear(list);
    sum_gradients(intersections, mesh, gradients);
    for (int i = 0; i < intersections->count; i++) {
        Intersection pair = intersections->items[i];
        EdgeTriangleHit hit;
        Vec3 way_out;
        if (!intersection_hit(mesh, mesh->start, pair, &hit) || has_trapped_point(surfaces, pair))
            continue;
        if (find_way_out(surfaces, pair, &hit, &way_out))
            push_out(list, surfaces, pair, &hit, way_out);
        else
            shorten_contour(list, surfaces, pair, &hit, mean_gradient(mesh, gradients, pair));
    }
}
