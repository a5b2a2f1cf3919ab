#include "contact/constraints.h"

#include "collision/narrow_phase.h"

// A vertex beside a triangle keeps this fraction of the offset. With all of it, the edges of a flat
// layer would act as bumps.
static const float SIDE_OFFSET = 0.85F;

// The least inverse effective mass, as a fraction of the largest inverse mass. It limits how far a
// free vertex is moved when a pin has nearly all the weight.
static const float MIN_INV_MASS_RATIO = 0.05F;

void constraints_add(ConstraintArray *list, const float *inv_mass, ContactConstraint constraint) {
    float inv_effective_mass = 0;
    float largest = 0;
    for (int k = 0; k < 4; k++) {
        float own = inv_mass[constraint.points[k]];
        constraint.responses[k] = constraint.weights[k] * own;
        inv_effective_mass += constraint.weights[k] * constraint.responses[k];
        largest = constraint.weights[k] != 0 && own > largest ? own : largest;
    }
    if (!(inv_effective_mass > 0))
        return;
    if (inv_effective_mass < MIN_INV_MASS_RATIO * largest)
        inv_effective_mass = MIN_INV_MASS_RATIO * largest;
    for (int k = 0; k < 4; k++)
        constraint.responses[k] /= inv_effective_mass;
    ARRAY_PUSH(list, constraint);
}

// The velocity of a sphere's or capsule's surface against its core, where it has this normal.
static Float4 spin_velocity(const CollisionObject *object, Float4 normal, int substeps) {
    const Transform *start = &object->start_transform;
    Vec3 local = transform_inverse_point(
        start, vec3_mul_add(start->origin, vec3_of(normal), object->radius));
    Vec3 move =
        vec3_sub(transform_vector(&object->end_transform, local), transform_vector(start, local));
    return float4_from(float3_from(vec3_scale(move, 1.0 / substeps)));
}

typedef struct {
    ConstraintArray *list;
    const Surfaces *surfaces;
    const Intersections *intersections;
} Finder;

static void add_proximity(void *context, const Candidate *pair, const float weights[4],
                          Float3 span) {
    const Finder *finder = context;
    const Surfaces *surfaces = finder->surfaces;
    const CollisionObject *a = primitive_object(&surfaces->mesh, pair->primitives[0]);
    const CollisionObject *b = primitive_object(&surfaces->mesh, pair->primitives[1]);
    bool is_beside = weights[0] == 0 || weights[1] == 0 || weights[2] == 0 || weights[3] == 0;
    float distance = sqrtf(float3_dot(span, span));
    // Skip contacts that are solved elsewhere. An edge-edge contact at an end point repeats a
    // vertex-triangle contact, and a cloth's vertices meet colliders in collider_planes.c.
    if (pair->type == PAIR_EDGE_EDGE ? is_beside : b->collider != NULL)
        return;
    if (distance < 1e-3F * pair->offset ||
        intersections_are_near(finder->intersections, &surfaces->mesh, pair))
        return;
    const CollisionObject *solid = a->collider ? a : b->collider ? b : NULL;
    double friction = solid ? solid->collider->friction
                            : (surfaces_cloth_of(surfaces, pair->points[0])->def->friction +
                               surfaces_cloth_of(surfaces, pair->points[3])->def->friction) /
                                  2;
    ContactConstraint constraint = {
        .normal = float4_from(span) / distance,
        .separation = distance - pair->radius -
                      (is_beside && pair->radius == 0 ? SIDE_OFFSET : 1) * pair->offset,
        .friction = (float)friction,
        .max_impulse = INFINITY,
        .pair_key = bvh_pair_key(pair->primitives[0], pair->primitives[1]),
    };
    for (int k = 0; k < 4; k++) {
        constraint.points[k] = pair->points[k];
        constraint.weights[k] = weights[k];
    }
    // The sign is the same whichever primitive is the collider's, as the normal turns with it.
    if (solid && solid->moves && solid->radius > 0)
        constraint.surface_velocity = -spin_velocity(solid, constraint.normal, surfaces->substeps);
    constraints_add(finder->list, surfaces->inv_mass, constraint);
}

void constraints_find(ConstraintArray *list, const CollisionTask *task, const Surfaces *surfaces,
                      const Intersections *intersections, Isa isa) {
    list->count = 0;
    ISA_PICK(narrow_phase_visit_proximities, isa)
    (&surfaces->mesh, task, add_proximity, &(Finder){list, surfaces, intersections});
}
