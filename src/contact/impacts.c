#include "contact/impacts.h"

#include "collision/ccd.h"
#include "collision/narrow_phase.h"

static const double MIN_PLANE_HEIGHT = 2e-5; // m

typedef struct {
    ImpactArray *list;
    const CollisionMesh *mesh;
    const Intersections *intersections;
    bool has_touching_pair;
} Finder;

static void test_pair(void *context, const Candidate *pair) {
    Finder *finder = context;
    if (intersections_are_near(finder->intersections, finder->mesh, pair))
        return;
    Vec3 start[4];
    Vec3 end[4];
    for (int k = 0; k < 4; k++) {
        start[k] = vec3_of(finder->mesh->start[pair->points[k]]);
        end[k] = vec3_of(finder->mesh->end[pair->points[k]]);
    }
    CcdImpact found;
    CcdResult result =
        ccd_conservative_advancement(pair->type, start, end, pair->radius, pair->offset, &found);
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

bool impacts_find(ImpactArray *list, const CollisionTask *task, const Surfaces *surfaces,
                  const Intersections *intersections, Isa isa) {
    Finder finder = {list, &surfaces->mesh, intersections, false};
    list->count = 0;
    ISA_PICK(narrow_phase_visit_unseparated, isa)(&surfaces->mesh, task, test_pair, &finder);
    return finder.has_touching_pair;
}

static void find_on_plane(ImpactArray *list, const Surfaces *surfaces, const Cloth *cloth,
                          const ColliderState *plane) {
    const CollisionMesh *mesh = &surfaces->mesh;
    Transform before = collider_transform(
        plane->collider, mesh->time - surfaces->substeps * surfaces->substep_seconds);
    Transform now = collider_transform(plane->collider, mesh->time);
    double level = vec3_dot(now.origin, now.y);
    for (int point = cloth->first_particle; point < cloth->first_particle + cloth->slot_count;
         point++) {
        double side = plane_side(plane, point);
        double height = side * (vec3_dot(vec3_of(mesh->end[point]), now.y) - level);
        if (height >= MIN_PLANE_HEIGHT || surfaces->particles.mass[point] == 0)
            continue;
        Vec3 start = vec3_of(mesh->start[point]);
        Vec3 local = transform_inverse_point(&before, start);
        bool is_pinned = surfaces->inv_mass[point] == 0; // a pin may lie right on the plane
        if (is_pinned ? height < -PENETRATION_TOLERANCE && side * local.y >= -PENETRATION_TOLERANCE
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

void impacts_find_on_planes(ImpactArray *list, const Surfaces *surfaces) {
    const ColliderSet *colliders = surfaces->colliders;
    list->count = 0;
    for (int i = 0; i < surfaces->mesh.cloth_count; i++) {
        for (int k = 0; k < colliders->count && colliders->states[k].collider->shape == SHAPE_PLANE;
             k++)
            find_on_plane(list, surfaces, surfaces->cloths[i], &colliders->states[k]);
    }
}
