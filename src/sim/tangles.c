// What crosses already: at the start, or because it was forced.
//
// Pairs next to a crossing may pass each other, or the cloth would be stitched there.
#include "sim/tangles.h"

#include <string.h>

typedef struct {
    const Features *features;
    TangleArray *list;
    Intersections found;
} Finder;

static void note(Finder *finder, int feature, int other, Vec3 place) {
    if (finder->found.count++ == 0)
        finder->found.place = place;
    if (finder->list)
        ARRAY_PUSH(finder->list, (Tangle){feature, other});
}

static void check_edge(void *context, int edge, int triangle) {
    Finder *finder = context;
    Piercing piercing;
    if (pierces(finder->features, finder->features->end, edge, triangle, &piercing))
        note(finder, edge, triangle, piercing.place);
}

static void check_round(void *context, int feature, int other) {
    Finder *finder = context;
    const Features *features = finder->features;
    float radius = part_of(features, feature)->radius + part_of(features, other)->radius;
    Kind kind = leaf_of(features, feature)->kind;
    Vec3 points[4];
    double weights[4];
    if (radius == 0)
        return;
    for (int k = 0; k < 4; k++)
        points[k] = k <= (int)kind ? corner_at(features, features->end, feature, k)
                                   : corner_at(features, features->end, other, k - (int)kind - 1);
    Vec3 span = nearest_span(kind, points, weights);
    if (vec3_length(span) < radius - SUNK_DEPTH)
        note(finder, feature, other,
             kind == EDGES ? vec3_mul_add(points[0], vec3_sub(points[1], points[0]), weights[1])
                           : vec3_sub(points[0], span));
}

static void check_touch(void *context, int vertex, int triangle) {
    Finder *finder = context;
    const Features *features = finder->features;
    const ClashPart *other = part_of(features, triangle);
    Vec3 points[4] = {corner_at(features, features->end, vertex, 0)};
    for (int k = 0; k < 3; k++)
        points[k + 1] = corner_at(features, features->end, triangle, k);
    if (other->body && other != part_of(features, vertex) &&
        vec3_length(nearest_span(VERTICES, points, (double[4]){0})) < SUNK_DEPTH)
        note(finder, vertex, triangle, points[0]);
}

Intersections tangles_find_touches(const Clash *clash, Isa isa) {
    const Features *features = &clash->features;
    Finder finder = {.features = features};
    for (int i = 0; i < features->leaf_count && features->cloth_count > 1; i++) {
        if (features->leaves[i].kind == VERTICES &&
            features->leaves[i].part < features->cloth_count)
            ISA_PICK(features_visit_overlaps, isa)(features, i, TRIANGLES, check_touch, &finder);
    }
    return finder.found;
}

static bool is_sunk(const Features *features, const Leaf *leaf, int column) {
    const ClashPart *cloth = &features->parts[leaf->part];
    int point = leaf->corners[0][column];
    int slot = point - cloth->first_point;
    if (cloth->body->touches.inside && cloth->body->touches.inside[slot])
        return true;
    const Obstacle *plane = NULL;
    for (int i = 0; (plane = obstacles_plane(cloth->body, i)); i++) {
        Transform pose = collider_pose(plane->collider, features->time);
        if (plane_side(plane, slot) *
                transform_inverse_point(&pose, vec3_of(features->end[point])).y <
            -SUNK_DEPTH)
            return true;
    }
    for (const ClashPart *part = features->parts + features->cloth_count;
         part < features->parts + features->part_count; part++) {
        if (part->collider->shape == COLLIDER_BOX &&
            boxes_overlap(&leaf->box, part->trees[VERTICES].nodes) &&
            collider_height(part->collider,
                            transform_inverse_point(&part->next_pose,
                                                    vec3_of(features->end[point]))) < -SUNK_DEPTH)
            return true;
    }
    return false;
}

Intersections tangles_find(Clash *clash, TangleArray *list, Isa isa) {
    Features *features = &clash->features;
    Finder finder = {features, list, {0}};
    VisitOverlaps *visit = ISA_PICK(features_visit_overlaps, isa);
    features_fit(features, features->end, features->end, false, isa, &(Worker){.count = 1});
    bool has_capsules = false;
    for (int i = features->cloth_count; i < features->part_count; i++)
        has_capsules |= features->parts[i].collider->shape == COLLIDER_CAPSULE;
    for (int i = 0; i < features->leaf_count; i++) {
        const Leaf *leaf = &features->leaves[i];
        const ClashPart *part = &features->parts[leaf->part];
        if (leaf->kind == EDGES)
            visit(features, i, TRIANGLES, check_edge, &finder);
        if (leaf->kind == EDGES ? part->body && has_capsules
                                : leaf->kind == VERTICES && part->radius > 0)
            visit(features, i, leaf->kind == EDGES ? EDGES : TRIANGLES, check_round, &finder);
        for (int column = 0; leaf->kind == VERTICES && part->body && column < leaf->count;
             column++) {
            if (is_sunk(features, leaf, column))
                note(&finder, MAX_LANES * i + column, -1,
                     vec3_of(features->end[leaf->corners[0][column]]));
        }
    }
    return finder.found;
}

void tangles_mark_knots(Clash *clash) {
    const Features *features = &clash->features;
    memset(clash->knots, 0, (size_t)features->point_count);
    for (int i = 0; i < clash->tangles.count; i++) {
        const Tangle *tangle = (const Tangle *)clash->tangles.items + i;
        if (tangle->other < 0)
            clash->knots[corner_of(features, tangle->feature, 0)] |= SUNK;
        for (int k = 0; k < 3 && is_piercing(features, tangle); k++) {
            clash->knots[corner_of(features, tangle->feature, k)] |= KNOTTED;
            clash->knots[corner_of(features, tangle->other, k)] |= KNOTTED;
        }
    }
}

bool tangles_excuse(const Clash *clash, const Pair *pair) {
    if (clash->tangles.count == 0 || pair->radius > 0)
        return false;
    const Features *features = &clash->features;
    int knots[2] = {0};
    for (int k = 0; k < 4; k++)
        knots[k > (int)leaf_of(features, pair->features[0])->kind] |= clash->knots[pair->points[k]];
    bool both_cloth =
        part_of(features, pair->features[0])->body && part_of(features, pair->features[1])->body;
    return knots[0] & knots[1] & KNOTTED || (!both_cloth && (knots[0] | knots[1]) & SUNK);
}
