#include "collision/narrow_phase.h"
#include "collision/distance_lanes.h"

// Pairs that keep this fraction of their offset need no CCD, which allows far less.
static const float SAFE_FRACTION = 0.25F;

// A vertex beside a triangle keeps this fraction of the offset. With all of it, the edges of a flat
// layer would act as bumps.
static const float SIDE_OFFSET = 0.85F;
// The fraction falls to that by this much for each squared sine of the normal's tilt. A jump would
// shake layers whose vertices lie right above each other.
static const float SIDE_SLOPE = 30;

// A pair nearer than this fraction of its offset has no normal that can be trusted.
static const float NEAREST = 1e-3F;

// Of pairs that are closing in, those that are near when they should arrive, and do not pass by.
LANES_INLINE Mask arrives(PairType type, const PairPoints *start, const PairPoints *end,
                          Floats fraction, Floats reach) {
    PairPoints pair;
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++)
        pair.at[k] = mix3(start->at[k], end->at[k], fraction);
    return less(closest_points_lanes(type, &pair).distance, reach);
}

LANES_INLINE Mask is_inside_both(const Floats weights[4]) {
    return positive(minimum(minimum(absolute(weights[0]), absolute(weights[1])),
                            minimum(absolute(weights[2]), absolute(weights[3]))));
}

LANES_INLINE Floats offset_kept(const PairPoints *pair, Floats3 normal) {
    Floats3 face = cross3(sub3(pair->at[2], pair->at[1]), sub3(pair->at[3], pair->at[1]));
    Floats3 tilt = cross3(face, normal);
    return maximum(1.0F - SIDE_SLOPE * dot3(tilt, tilt) / dot3(face, face), splat(SIDE_OFFSET));
}

LANES_INLINE void visit_proximities(PairType type, const CollisionMesh *mesh, CollisionTask *task,
                                    ProximityVisitor *visit, void *context) {
    for (int first = 0; first < task->candidates.count; first += LANES) {
        const Candidate *pairs = task->candidates.items + first;
        PairPoints start;
        gather_pairs(&start, mesh->start, pairs);
        PairPoints end;
        gather_pairs(&end, mesh->end, pairs);
        Float4Lanes members = LOAD_FLOAT4S(lane, pairs[lane].members);
        Floats offset = members.rows[2];
        Floats radius = members.rows[3];
        ClosestPoints closest = closest_points_lanes(type, &start);
        Floats3 normal = scale3(closest.span, 1.0F / closest.distance);
        store(task->clearances.items + first, minimum(separation_along_axis(type, &start, normal),
                                                      separation_along_axis(type, &end, normal)) -
                                                  (radius + SAFE_FRACTION * offset));

        unsigned wanted =
            first_lanes(task->candidates.count - first) &
            mask_bits(less(NEAREST * offset, closest.distance)) &
            (type == PAIR_EDGE_EDGE ? mask_bits(is_inside_both(closest.weights)) : ALL_LANES);
        if (type == PAIR_VERTEX_TRIANGLE)
            offset = choose(positive(radius), offset, offset_kept(&start, normal) * offset);
        Floats separation = closest.distance - radius - offset;
        Floats reach = radius + offset + minimum(SKIN_FRACTION * offset, splat(MAX_SKIN));
        Floats later = dot3(weighted_sum(&end, closest.weights), normal);
        unsigned near = mask_bits(less(closest.distance, reach)) & wanted;
        unsigned closing = mask_bits(less(later, reach)) & wanted & ~near;
        if (closing)
            near |= closing &
                    mask_bits(arrives(type, &start, &end,
                                      fraction_of(separation, closest.distance - later), reach));
        if (!near)
            continue;
        Float4Lanes weights = transposed((Float4Lanes){
            {closest.weights[0], closest.weights[1], closest.weights[2], closest.weights[3]}});
        Float4Lanes planes = transposed((Float4Lanes){{normal.x, normal.y, normal.z, separation}});
        for (; near; near &= near - 1) {
            int lane = __builtin_ctz(near);
            Float4 plane = float4_in(&planes, lane);
            visit(context, &(Proximity){&pairs[lane], float4_in(&weights, lane), float3_of(plane),
                                        plane[3]});
        }
    }
}

void KERNEL(narrow_phase_visit_proximities)(const CollisionMesh *mesh, CollisionTask *task,
                                            ProximityVisitor *visit, void *context) {
    task->clearances.count = 0;
    if (task->candidates.count == 0 ||
        !ARRAY_RESERVE(&task->clearances, task->candidates.count + LANES))
        return;
    task->clearances.count = task->candidates.count;
    if (task->type == PAIR_EDGE_EDGE)
        visit_proximities(PAIR_EDGE_EDGE, mesh, task, visit, context);
    else
        visit_proximities(PAIR_VERTEX_TRIANGLE, mesh, task, visit, context);
}

// `pairs` has room for a whole vector.
static void visit_unseparated(PairType type, const CollisionMesh *mesh, const Candidate *pairs,
                              int count, CandidateVisitor *visit, void *context) {
    PairPoints start;
    gather_pairs(&start, mesh->start, pairs);
    PairPoints end;
    gather_pairs(&end, mesh->end, pairs);
    Float4Lanes members = LOAD_FLOAT4S(lane, pairs[lane].members);
    Mask safe = less(members.rows[3] + SAFE_FRACTION * members.rows[2],
                     swept_separation(type, &start, &end));
    for (unsigned unsure = ~mask_bits(safe) & first_lanes(count); unsure; unsure &= unsure - 1)
        visit(context, type, &pairs[__builtin_ctz(unsure)]);
}

static float larger(float a, float b) { return a > b ? a : b; }

// Each primitive may have moved by the largest deviation, and a little more for rounding.
static bool keeps_clear(const Candidate *pair, float clearance, const float *deviations) {
    const int32_t *points = pair->points;
    return 4.1F * larger(larger(deviations[points[0]], deviations[points[1]]),
                         larger(deviations[points[2]], deviations[points[3]])) <
           clearance * fabsf(clearance);
}

void KERNEL(narrow_phase_visit_unseparated)(const CollisionMesh *mesh, const CollisionTask *task,
                                            const float *deviations, CandidateVisitor *visit,
                                            void *context) {
    bool is_still = leaf_object(mesh, &mesh->leaves[task->leaves.begin])->is_still;
    Candidate waiting[LANES] = {0};
    int count = 0;
    for (int i = 0; i < task->candidates.count; i++) {
        const Candidate *pair = &task->candidates.items[i];
        if (i < task->clearances.count
                ? keeps_clear(pair, task->clearances.items[i], deviations)
                : is_still && primitive_object(mesh, pair->primitives[1])->is_still)
            continue;
        waiting[count++] = *pair;
        if (count == LANES) {
            visit_unseparated(task->type, mesh, waiting, count, visit, context);
            count = 0;
        }
    }
    if (count > 0)
        visit_unseparated(task->type, mesh, waiting, count, visit, context);
}
