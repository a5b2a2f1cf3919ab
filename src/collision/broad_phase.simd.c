// Turns overlapping boxes into candidates. Most such pairs never come near, and a separating axis
// rules them out, a vector at a time.
#include "collision/broad_phase.h"
#include "collision/distance_lanes.h"

// Within one cloth, a pair's offset is at most this fraction of its distance at rest.
static const float REST_FRACTION = 0.5F;

typedef struct {
    const Prediction *prediction;
    const CollisionMesh *mesh;
    CollisionTask *task;
} Filter;

// A sliver may turn over, so primitives that touch across one at rest are never a pair.
static bool is_across_sliver(const CollisionMesh *mesh, PairType type, const int32_t points[4],
                             float rest_distance) {
    bool near[2] = {false};
    for (int k = 0; k < 4; k++)
        near[k >= pair_first_count(type)] |= rest_distance < mesh->sliver_width[points[k]];
    return near[0] && near[1];
}

// A lower bound on the pairs' distance, for as long as all their points' predictions last.
LANES_INLINE Floats predicted_separation(PairType type, const Prediction *prediction,
                                         const Candidate *pairs) {
    PairLanes expected = load_pairs(prediction->expected, pairs);
    PairLanes velocity = load_pairs(prediction->velocity, pairs);
    Floats ticks = minimum(minimum(velocity.at[0].rows[3], velocity.at[1].rows[3]),
                           minimum(velocity.at[2].rows[3], velocity.at[3].rows[3]));
    Floats others = maximum(expected.at[2].rows[3], expected.at[3].rows[3]);
    Floats margins = type == PAIR_EDGE_EDGE
                         ? maximum(expected.at[0].rows[3], expected.at[1].rows[3]) + others
                         : expected.at[0].rows[3] + maximum(expected.at[1].rows[3], others);
    PairPoints from = from_first(&expected);
    PairPoints to = from_first(&velocity);
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++)
        to.at[k] = mul_add3(from.at[k], to.at[k], ticks);
    return swept_separation(type, &from, &to) - margins;
}

LANES_INLINE void find_points(PairType type, const Overlaps *overlaps, Candidate *pairs) {
    for (int i = 0; i < overlaps->count; i++) {
        unsigned pair = (unsigned)overlaps->pairs[i];
        const BvhLeaf *other = &overlaps->bvh->leaves[pair / (MAX_LANES * MAX_LANES)];
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            pairs[i].points[k] =
                k < pair_first_count(type)
                    ? overlaps->leaf->corners[k][pair % MAX_LANES]
                    : other->corners[k - pair_first_count(type)][pair / MAX_LANES % MAX_LANES];
    }
    for (int i = 0; i < LANES; i++)
        pairs[overlaps->count + i] = (Candidate){0};
}

// All the overlaps are put after the candidates that were found before, and thinned out there.
LANES_INLINE void keep_near(const Filter *filter, PairType type, const Overlaps *overlaps) {
    const CollisionMesh *mesh = filter->mesh;
    const CollisionObject *a = leaf_object(mesh, overlaps->leaf);
    const CollisionObject *b = leaf_object(mesh, overlaps->bvh->leaves);
    float full_offset =
        a->collider || b->collider ? a->offset + b->offset : a->layer_offset + b->layer_offset;
    float radius = a->radius + b->radius;
    CandidateArray *found = &filter->task->found;
    if (!ARRAY_RESERVE(found, overlaps->count + LANES))
        return;
    Candidate *pairs = found->items + found->count;
    find_points(type, overlaps, pairs);
    for (int first = 0; first < overlaps->count; first += LANES) {
        Floats separation = predicted_separation(type, filter->prediction, pairs + first) - radius;
        unsigned near = mask_bits(less(separation, splat(CONTACT_REACH * full_offset))) &
                        first_lanes(overlaps->count - first);
        if (!near)
            continue;
        Floats rest_distance = splat(INFINITY);
        if (a == b) {
            PairPoints rest = gather_pairs(mesh->rest, pairs + first);
            rest_distance = closest_points_lanes(type, &rest).distance;
        }
        Floats offset = minimum(splat(full_offset), REST_FRACTION * rest_distance);
        for (near &= mask_bits(less(separation, CONTACT_REACH * offset)); near; near &= near - 1) {
            int lane = __builtin_ctz(near);
            Candidate pair = pairs[first + lane];
            pair.primitives[0] = overlap_first(overlaps, first + lane);
            pair.primitives[1] = overlap_second(overlaps, first + lane);
            pair.offset = lane_of(offset, lane);
            pair.radius = radius;
            if (!is_across_sliver(mesh, type, pair.points, lane_of(rest_distance, lane)))
                found->items[found->count++] = pair;
        }
    }
}

static void keep_edge_pairs(void *filter, const Overlaps *overlaps) {
    keep_near(filter, PAIR_EDGE_EDGE, overlaps);
}

static void keep_vertex_pairs(void *filter, const Overlaps *overlaps) {
    keep_near(filter, PAIR_VERTEX_TRIANGLE, overlaps);
}

void KERNEL(broad_phase_find_candidates)(const Prediction *prediction, const CollisionMesh *mesh,
                                         Isa isa, CollisionTask *task) {
    bool edges = task->type == PAIR_EDGE_EDGE;
    task->found.count = 0;
    for (int leaf = task->leaves.begin; leaf < task->leaves.end; leaf++)
        collision_mesh_visit_overlaps(mesh, leaf, edges ? PRIMITIVE_EDGE : PRIMITIVE_TRIANGLE, true,
                                      isa, edges ? keep_edge_pairs : keep_vertex_pairs,
                                      &(Filter){prediction, mesh, task});
}
