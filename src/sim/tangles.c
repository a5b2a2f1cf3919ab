// What crosses already: at the start, or because it was forced.
//
// Pairs next to a crossing may pass each other, or the cloth would be stitched there. And a gentle
// push shortens the line along which the surfaces cross (Volino and Magnenat-Thalmann 2006).
#include "sim/clash.h"

#include <string.h>

static const float UNTANGLING_DEPTH = 5e-4F; // m; as a clearance, it sets the push's speed

// The most that the push may accelerate a point by, in m/s². A tight garment needs far more than
// loose cloth.
static const double LAYER_PUSH = 100;
static const double COLLIDER_PUSH = 5000;

typedef struct {
    Vec3 place;
    double share; // of the way along the edge
    Vec3 weights; // of the triangle's corners
    Vec3 normal;
} Piercing;

static Vec3 corner_at(const Features *features, const Quad *pose, int feature, int corner) {
    return vec3_of(pose[corner_of(features, feature, corner)]);
}

static bool pierces(const Features *features, const Quad *pose, int edge, int triangle,
                    Piercing *piercing) {
    Vec3 start = corner_at(features, pose, edge, 0);
    Vec3 span = vec3_sub(corner_at(features, pose, edge, 1), start);
    Vec3 to[3];
    for (int k = 0; k < 3; k++)
        to[k] = vec3_sub(corner_at(features, pose, triangle, k), start);
    Vec3 normal = vec3_cross(vec3_sub(to[1], to[0]), vec3_sub(to[2], to[0]));
    double depth = vec3_dot(to[0], normal);
    double rate = vec3_dot(span, normal);
    if (!(depth * (rate - depth) > 0))
        return false;
    Vec3 weights = vec3_scale((Vec3){vec3_dot(vec3_cross(to[1], to[2]), span),
                                     vec3_dot(vec3_cross(to[2], to[0]), span),
                                     vec3_dot(vec3_cross(to[0], to[1]), span)},
                              1 / rate);
    *piercing =
        (Piercing){vec3_along(start, span, depth / rate), depth / rate, weights, vec3_unit(normal)};
    return weights.x >= 0 && weights.y >= 0 && weights.z >= 0 &&
           weights.x + weights.y + weights.z > 0.5;
}

typedef struct {
    const Features *features;
    Pile *list;
    Crossings found;
} Finder;

static void note(Finder *finder, int feature, int other, Vec3 place) {
    if (finder->found.count++ == 0)
        finder->found.place = place;
    if (finder->list)
        PILE_PUSH(finder->list, Tangle, (Tangle){feature, other});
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
             kind == EDGES ? vec3_along(points[0], vec3_sub(points[1], points[0]), weights[1])
                           : vec3_sub(points[0], span));
}

static bool is_sunk(const Features *features, const Leaf *leaf, int column) {
    const Part *cloth = &features->parts[leaf->part];
    int point = leaf->corners[0][column];
    int slot = point - cloth->first_point;
    if (cloth->body->touches.inside && cloth->body->touches.inside[slot])
        return true;
    const Obstacle *plane = NULL;
    for (int i = 0; cloth->body->mobility[slot] == 0 && (plane = obstacles_plane(cloth->body, i));
         i++) {
        Rigid pose = collider_pose(plane->collider, features->time);
        if (plane_side(plane, slot) * rigid_undo(&pose, vec3_of(features->end[point])).y <
            -SUNK_DEPTH)
            return true;
    }
    for (const Part *part = features->parts + features->cloth_count;
         part < features->parts + features->part_count; part++) {
        if (part->collider->shape == COLLIDER_BOX &&
            boxes_overlap(&leaf->box, part->trees[VERTICES].nodes) &&
            collider_height(part->collider,
                            rigid_undo(&part->next_pose, vec3_of(features->end[point]))) <
                -SUNK_DEPTH)
            return true;
    }
    return false;
}

Crossings tangles_find(Clash *clash, Pile *list, Isa isa) {
    Features *features = &clash->features;
    Finder finder = {features, list, {0}};
    VisitOverlaps *visit = ISA_PICK(features_visit_overlaps, isa);
    features_fit(features, features->end, features->end, false, isa, &(Worker){.count = 1});
    bool has_capsules = false;
    for (int i = features->cloth_count; i < features->part_count; i++)
        has_capsules |= features->parts[i].collider->shape == COLLIDER_CAPSULE;
    for (int i = 0; i < features->leaf_count; i++) {
        const Leaf *leaf = &features->leaves[i];
        const Part *part = &features->parts[leaf->part];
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

static bool is_piercing(const Features *features, const Tangle *tangle) {
    return tangle->other >= 0 && leaf_of(features, tangle->feature)->kind == EDGES &&
           leaf_of(features, tangle->other)->kind == TRIANGLES;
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

// The way for the edge to move that shortens the crossing line fastest, in the triangles on its
// sides.
static Vec3 way_out(const Features *features, int edge, const Piercing *piercing) {
    Vec3 start = corner_at(features, features->start, edge, 0);
    Vec3 span = vec3_sub(corner_at(features, features->start, edge, 1), start);
    Vec3 sum = {0};
    for (int k = 0; k < 2; k++) {
        int wing = leaf_of(features, edge)->wings[k][edge % MAX_LANES];
        if (wing < 0)
            continue;
        Vec3 inward = vec3_across(vec3_sub(vec3_of(features->start[wing]), start), vec3_unit(span));
        Vec3 line = vec3_unit(vec3_cross(piercing->normal, vec3_cross(span, inward)));
        line = vec3_scale(line, vec3_dot(line, inward) < 0 ? -1 : 1);
        sum = vec3_add(sum, vec3_along(line, piercing->normal,
                                       -vec3_dot(span, line) / vec3_dot(span, piercing->normal)));
    }
    return sum;
}

void tangles_press(Clash *clash, Pile *presses) {
    const Features *features = &clash->features;
    for (int i = 0; i < clash->tangles.count; i++) {
        const Tangle *tangle = (const Tangle *)clash->tangles.items + i;
        Piercing piercing;
        if (!is_piercing(features, tangle) ||
            !pierces(features, features->start, tangle->feature, tangle->other, &piercing))
            continue;
        Vec3 way = way_out(features, tangle->feature, &piercing);
        bool layers =
            part_of(features, tangle->feature)->body && part_of(features, tangle->other)->body;
        double most = fmin(vec3_length(way), 1) * (layers ? LAYER_PUSH : COLLIDER_PUSH);
        presses_add(clash, presses,
                    (Press){
                        .normal = quad_from(float3_from(vec3_unit(way))),
                        .points = {corner_of(features, tangle->feature, piercing.share > 0.5),
                                   corner_of(features, tangle->other, 0),
                                   corner_of(features, tangle->other, 1),
                                   corner_of(features, tangle->other, 2)},
                        .weights = {1, (float)-piercing.weights.x, (float)-piercing.weights.y,
                                    (float)-piercing.weights.z},
                        .clearance = -UNTANGLING_DEPTH,
                        .most = (float)(most * clash->substep_seconds * clash->substep_seconds),
                        .order = UINT64_MAX,
                    });
    }
}
