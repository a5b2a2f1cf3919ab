#include "contact/constraints.h"

#include "collision/narrow_phase.h"

#include <string.h>

// The least inverse effective mass, as a fraction of the largest inverse mass. It limits how far a
// free vertex is moved when a pin has nearly all the weight.
static const float MIN_INV_MASS_RATIO = 0.05F;

static const float SUNK = 0.02F; // of a pair's offset

// Slabs are this many spacings thick. They lie askew, so that no floor or wall is parallel to them.
static const float SLAB_THICKNESS = 3;
static const Float4 SLAB_NORMAL = {0.6F, 0.48F, 0.64F, 0};
static const float FARTHEST_SLAB = 1e9F; // within an int

void constraints_clear(ConstraintList *list) {
    if (list->constraints.count > 0)
        memset(list->slab_counts, 0, sizeof list->slab_counts);
    list->constraints.count = list->slabs.count = list->pressed.count = 0;
    list->max_load = 0;
    list->has_radius = false;
}

void constraints_free(ConstraintList *list) {
    ARRAY_FREE(&list->constraints);
    ARRAY_FREE(&list->slabs);
    ARRAY_FREE(&list->pressed);
    ARRAY_FREE(&list->cache);
}

static float larger(float a, float b) { return a > b ? a : b; }
static float smaller(float a, float b) { return a < b ? a : b; }

static int slab_at(float height) {
    float limited = smaller(larger(height, -FARTHEST_SLAB), FARTHEST_SLAB);
    return (int)limited - (limited < 0);
}

static int slab_of(const CollisionMesh *mesh, const int32_t points[4]) {
    Float4 normal = SLAB_NORMAL * (1 / (SLAB_THICKNESS * mesh->spacing));
    float heights[4];
    for (int k = 0; k < 4; k++)
        heights[k] = float4_dot(mesh->start[points[k]], normal);
    int first = slab_at(smaller(smaller(heights[0], heights[1]), smaller(heights[2], heights[3])));
    int last = slab_at(larger(larger(heights[0], heights[1]), larger(heights[2], heights[3])));
    return last - first > 1 ? NO_SLAB : first & (SLABS - 1);
}

// Pins and colliders keep their velocity through the collision step, so they only add a bias.
static void keep_free_points(ContactConstraint *constraint, const Surfaces *surfaces) {
    int32_t free_point = 0;
    for (int k = 0; k < 4; k++)
        free_point = constraint->responses[k] != 0 ? constraint->points[k] : free_point;
    for (int k = 0; k < 4; k++) {
        if (constraint->responses[k] != 0)
            continue;
        Float4 move = surfaces_displacement(surfaces, constraint->points[k]);
        constraint->bias =
            float3_add(constraint->bias,
                       float3_of(move * (constraint->weights[k] / (float)surfaces->step.ticks)));
        constraint->points[k] = free_point;
        constraint->weights[k] = 0;
    }
}

void constraints_add(ConstraintList *list, const Surfaces *surfaces,
                     ContactConstraint *constraint) {
    const int32_t *points = constraint->points;
    Float4 inv_mass = {surfaces->inv_mass[points[0]], surfaces->inv_mass[points[1]],
                       surfaces->inv_mass[points[2]], surfaces->inv_mass[points[3]]};
    Float4 responses = constraint->weights * inv_mass;
    Float4 parts = constraint->weights * responses;
    float inv_effective_mass = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    if (!(inv_effective_mass > 0) || !ARRAY_RESERVE(&list->constraints, 1) ||
        !ARRAY_RESERVE(&list->slabs, 1))
        return;
    float largest = larger(larger(inv_mass[0], inv_mass[1]), larger(inv_mass[2], inv_mass[3]));
    constraint->responses = responses / larger(inv_effective_mass, MIN_INV_MASS_RATIO * largest);
    if (!(smaller(smaller(parts[0], parts[1]), smaller(parts[2], parts[3])) > 0))
        keep_free_points(constraint, surfaces);
    int slab = slab_of(&surfaces->mesh, points);
    list->constraints.items[list->constraints.count++] = *constraint;
    list->slabs.items[list->slabs.count++] = (uint8_t)slab;
    list->slab_counts[slab]++;
}

// The velocity of a sphere's or capsule's surface against its core, where it has this normal.
static Float3 spin_velocity(const CollisionObject *object, Float3 normal, int ticks) {
    const Transform *start = &object->start_transform;
    Vec3 local = transform_inverse_point(
        start, vec3_mul_add(start->origin, vec3_from(normal), object->radius));
    Vec3 move =
        vec3_sub(transform_vector(&object->end_transform, local), transform_vector(start, local));
    return float3_from(vec3_scale(move, 1.0 / ticks));
}

typedef struct {
    ConstraintList *list;
    const Surfaces *surfaces;
    const Intersections *intersections;
    PairType type;
    const CollisionObject *first; // the object of each pair's first primitive
    bool can_pinch;
    int next_cached;
} Finder;

// Pairs come in the order of their keys too, so one pass matches them with the cache.
static Float3 cached_impulse(Finder *finder, uint64_t key) {
    const ImpulseCache *cache = &finder->list->cache;
    while (finder->next_cached < cache->count && cache->items[finder->next_cached].pair_key < key)
        finder->next_cached++;
    return finder->next_cached < cache->count && cache->items[finder->next_cached].pair_key == key
               ? cache->items[finder->next_cached].impulse
               : (Float3){0};
}

// A rigid collider that moves may be a finger, whose lightest touch counts. Any other must make the
// cloth sink in.
static bool may_be_pinched(const Surfaces *surfaces, const Proximity *proximity,
                           const CollisionObject *solid) {
    if (solid->moves && !animated_mesh_deforms(&solid->collider->core))
        return true;
    Float4 move = {0};
    for (int k = 0; k < 4; k++)
        move += surfaces_displacement(surfaces, proximity->pair->points[k]) * proximity->weights[k];
    return proximity->separation + smaller(float3_dot(float3_of(move), proximity->normal), 0) <
           -SUNK * proximity->pair->offset;
}

// `solid` is the pair's collider, or NULL.
static void add_constraint(Finder *finder, const Proximity *proximity, const CollisionObject *b,
                           const CollisionObject *solid) {
    const Surfaces *surfaces = finder->surfaces;
    const Candidate *pair = proximity->pair;
    const CollisionObject *a = finder->first;
    if (finder->intersections->list.count > 0 &&
        intersections_are_near(finder->intersections, &surfaces->mesh, finder->type, pair) &&
        !intersections_is_outside(finder->intersections, pair->points, proximity->weights,
                                  proximity->normal))
        return;
    ContactConstraint constraint = {
        .points = {pair->points[0], pair->points[1], pair->points[2], pair->points[3]},
        .weights = proximity->weights,
        .normal = proximity->normal,
        .friction = solid ? solid->friction : (a->friction + b->friction) / 2,
        .max_impulse = INFINITY,
        .impulse = cached_impulse(finder, candidate_key(pair)),
        .separation = proximity->separation,
        .pair_key = candidate_key(pair),
        .offset = pair->offset,
    };
    // The sign is the same whichever primitive is the collider's, as the normal turns with it.
    if (solid && solid->moves && solid->radius > 0)
        constraint.bias =
            float3_scale(spin_velocity(solid, constraint.normal, surfaces->step.ticks), -1);
    finder->list->max_load = larger(
        finder->list->max_load, float3_dot(constraint.impulse, constraint.normal) / pair->offset);
    finder->list->has_radius |= pair->radius > 0;
    constraints_add(finder->list, surfaces, &constraint);
}

// A cloth's vertices meet colliders in collider_planes.c.
static void add_with_collider(Finder *finder, const Proximity *proximity,
                              const CollisionObject *b) {
    const Surfaces *surfaces = finder->surfaces;
    const CollisionObject *solid = b->collider ? b : finder->first;
    if (finder->can_pinch && may_be_pinched(surfaces, proximity, solid))
        ARRAY_PUSH(&finder->list->pressed, (PressedPair){*proximity->pair, finder->type,
                                                         proximity->weights, proximity->normal});
    if (!(b->collider && finder->type == PAIR_VERTEX_TRIANGLE) &&
        !surfaces_pass_through(surfaces, proximity->pair))
        add_constraint(finder, proximity, b, solid);
}

static void add_proximity(void *context, const Proximity *proximity) {
    Finder *finder = context;
    const Surfaces *surfaces = finder->surfaces;
    const CollisionObject *a = finder->first;
    const CollisionObject *b = primitive_object(&surfaces->mesh, proximity->pair->primitives[1]);
    if (!b->collider && b->is_still)
        return;
    if (a->collider || b->collider)
        add_with_collider(finder, proximity, b);
    else if (a->keeps_gap && b->keeps_gap)
        add_constraint(finder, proximity, b, NULL);
}

void constraints_find(ConstraintList *list, CollisionTask *task, const Surfaces *surfaces,
                      const Intersections *intersections, Isa isa) {
    const CollisionMesh *mesh = &surfaces->mesh;
    Finder finder = {list,
                     surfaces,
                     intersections,
                     task->type,
                     leaf_object(mesh, &mesh->leaves[task->leaves.begin]),
                     collider_set_can_pinch(surfaces->colliders),
                     0};
    constraints_clear(list);
    task->clearances.count = 0;
    if (finder.first->collider || !finder.first->is_still)
        ISA_PICK(narrow_phase_visit_proximities, isa)(mesh, task, add_proximity, &finder);
}

void constraints_store_impulses(ConstraintList *list) {
    ImpulseCache *cache = &list->cache;
    cache->count = 0;
    if (!ARRAY_RESERVE(cache, list->constraints.count))
        return;
    for (int i = 0; i < list->constraints.count; i++) {
        const ContactConstraint *constraint = &list->constraints.items[i];
        cache->items[cache->count] = (CachedImpulse){constraint->pair_key, constraint->impulse};
        cache->count += float3_dot(constraint->impulse, constraint->impulse) > 0;
    }
}
