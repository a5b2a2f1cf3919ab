#include "contact/impacts.h"

#include "collision/ccd.h"
#include "collision/narrow_phase.h"

static const double MIN_PLANE_HEIGHT = 2e-5; // m

typedef struct {
    ImpactArray *list;
    const Surfaces *surfaces;
    const Intersections *intersections;
    bool has_touching_pair;
} Finder;

static void test_pair(void *context, PairType type, const Candidate *pair) {
    Finder *finder = context;
    const CollisionMesh *mesh = &finder->surfaces->mesh;
    if (intersections_are_near(finder->intersections, mesh, type, pair) ||
        surfaces_pass_through(finder->surfaces, pair))
        return;
    Vec3 start[4];
    Vec3 end[4];
    for (int k = 0; k < 4; k++) {
        start[k] = vec3_of(mesh->start[pair->points[k]]);
        end[k] = vec3_of(mesh->end[pair->points[k]]);
    }
    CcdImpact found;
    CcdResult result =
        ccd_conservative_advancement(type, start, end, pair->radius, pair->offset, &found);
    finder->has_touching_pair |= result == CCD_TOUCHING;
    if (result != CCD_IMPACT)
        return;
    Impact impact = {.normal = found.normal, .target = found.target, .limit = found.limit};
    for (int k = 0; k < 4; k++) {
        impact.points[k] = pair->points[k];
        impact.weights[k] = found.weights[k];
    }
    ARRAY_PUSH(finder->list, impact);
}

static void find_on_plane(ImpactArray *list, const Surfaces *surfaces, Range leaves,
                          const ColliderState *plane) {
    const CollisionMesh *mesh = &surfaces->mesh;
    Transform before = collider_transform(plane->collider, surfaces->step.time);
    Transform now = collider_transform(plane->collider, surfaces->step.end_time);
    double level = vec3_dot(now.origin, now.y);
    for (const BvhLeaf *leaf = mesh->leaves + leaves.begin; leaf < mesh->leaves + leaves.end;
         leaf++) {
        for (int column = 0; column < leaf->count; column++) {
            int point = leaf->corners[0][column];
            double side = plane_side(plane, point_side_index(mesh, point));
            double height = side * (vec3_dot(vec3_of(mesh->end[point]), now.y) - level);
            if (height >= MIN_PLANE_HEIGHT)
                continue;
            Vec3 start = vec3_of(mesh->start[point]);
            Vec3 local = transform_inverse_point(&before, start);
            bool is_pinned = surfaces->inv_mass[point] == 0; // a pin may lie right on the plane
            if (is_pinned
                    ? height < -PENETRATION_TOLERANCE && side * local.y >= -PENETRATION_TOLERANCE
                    : height < 0.98 * fmin(side * local.y, MIN_PLANE_HEIGHT) - 1e-9)
                ARRAY_PUSH(list, (Impact){{point, point, point, point},
                                          {1},
                                          vec3_scale(now.y, side),
                                          side * level + 2 * MIN_PLANE_HEIGHT,
                                          side * level - PENETRATION_TOLERANCE,
                                          true,
                                          vec3_sub(transform_point(&now, local), start)});
        }
    }
}

bool impacts_find(ImpactArray *on_pairs, ImpactArray *on_planes, const CollisionTask *task,
                  const Surfaces *surfaces, const Intersections *intersections, Isa isa) {
    const CollisionMesh *mesh = &surfaces->mesh;
    const ColliderSet *colliders = surfaces->colliders;
    const CollisionObject *object = leaf_object(mesh, &mesh->leaves[task->leaves.begin]);
    Finder finder = {on_pairs, surfaces, intersections, false};
    on_pairs->count = on_planes->count = 0;
    VisitUnseparated *visit = ISA_PICK(narrow_phase_visit_unseparated, isa);
    visit(mesh, task, surfaces->deviations, test_pair, &finder);
    if (task->type == PAIR_VERTEX_TRIANGLE && object->keeps_gap && !object->is_still) {
        for (int k = 0; k < colliders->count && colliders->states[k].collider->shape == SHAPE_PLANE;
             k++) {
            if (meets_collider(object->meets, k))
                find_on_plane(on_planes, surfaces, task->leaves, &colliders->states[k]);
        }
    }
    return finder.has_touching_pair;
}
