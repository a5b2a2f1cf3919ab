#include "collision/narrow_phase.h"
#include "collision/distance_lanes.h"

// Pairs that keep this fraction of their offset need no CCD, which allows far less.
static const float SAFE_FRACTION = 0.25F;

// A pair in contact rests, unless it would sink into its gap by this fraction of its offset.
static const float LEAST_CLOSING = 0.01F;

// This fraction of an edge counts as its end.
static const float EDGE_END = 1e-3F;

// A pair nearer than this fraction of its offset has no normal that can be trusted.
static const float NEAREST = 1e-3F;

LANES_INLINE Mask is_inside_both(const Floats weights[4]) {
    return less(splat(EDGE_END), minimum(minimum(absolute(weights[0]), absolute(weights[1])),
                                         minimum(absolute(weights[2]), absolute(weights[3]))));
}

// A vector of candidates, through the collision step.
typedef struct {
    PairPoints start, end;
    Floats radius, offset;
    Floats gap, reach; // m: the distance to keep, and that within which the pair is in contact
} PairMotion;

// The plane that is tangent to each pair's distance at some time.
typedef struct {
    Floats time; // as a fraction of the collision step
    Floats weights[4];
    Floats3 normal;
    Floats distance;   // m, at that time
    Floats end_height; // m above the plane, at the collision step's end
} Tangent;

LANES_INLINE void find_tangent(Tangent *tangent, PairType type, const PairMotion *motion,
                               const PairPoints *pose) {
    ClosestPoints closest = closest_points_lanes(type, pose);
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        tangent->weights[k] = closest.weights[k];
    tangent->normal = scale3(closest.span, 1.0F / closest.distance);
    tangent->distance = closest.distance;
    tangent->end_height = dot3(weighted_sum(&motion->end, closest.weights), tangent->normal);
}

// Moves the tangents on to these times.
LANES_INLINE void advance(Tangent *tangent, PairType type, const PairMotion *motion, Floats time) {
    PairPoints pose;
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++)
        pose.at[k] = choose3(positive(time), mix3(motion->start.at[k], motion->end.at[k], time),
                             motion->start.at[k]);
    tangent->time = time;
    find_tangent(tangent, type, motion, &pose);
}

LANES_INLINE Mask is_closing(const Tangent *tangent, const PairMotion *motion) {
    Floats threshold = choose(less(tangent->distance, motion->reach),
                              motion->gap - LEAST_CLOSING * motion->offset, motion->reach);
    return less(motion->gap, tangent->distance) & less(tangent->end_height, threshold);
}

// One step of Newton's method, towards the time at which the pair comes down to its gap.
LANES_INLINE Floats meeting_time(const Tangent *tangent, const PairMotion *motion) {
    return tangent->time +
           (1.0F - tangent->time) * fraction_of(tangent->distance - motion->gap,
                                                tangent->distance - tangent->end_height);
}

// A tangent from the start would stop a pair that is only going to pass by, as layers do when they
// slide. So a closing pair takes its tangent where it will meet. It would also lag behind a pair
// that rolls, which feeds vibrations. So a pair that rests takes its tangent halfway through.
LANES_INLINE void choose_tangent(Tangent *tangent, PairType type, const PairMotion *motion) {
    Mask closes = is_closing(tangent, motion);
    Mask rests = less(tangent->distance, motion->reach) & less(motion->radius, tangent->end_height);
    if (!any(closes | rests))
        return;
    advance(tangent, type, motion,
            choose(closes, meeting_time(tangent, motion), only(rests, splat(0.5F))));
    closes &= is_closing(tangent, motion);
    if (any(closes))
        advance(tangent, type, motion,
                choose(closes, meeting_time(tangent, motion), tangent->time));
}

LANES_INLINE void visit_proximities(PairType type, const CollisionMesh *mesh, CollisionTask *task,
                                    ProximityVisitor *visit, void *context) {
    for (int first = 0; first < task->candidates.count; first += LANES) {
        const Candidate *pairs = task->candidates.items + first;
        PairMotion motion;
        gather_pairs(&motion.start, mesh->start, pairs);
        gather_pairs(&motion.end, mesh->end, pairs);
        Float4Lanes members = LOAD_FLOAT4S(lane, pairs[lane].members);
        motion.offset = members.rows[2];
        motion.radius = members.rows[3];
        motion.gap = motion.radius + motion.offset;
        motion.reach = motion.gap + minimum(SKIN_FRACTION * motion.offset, splat(MAX_SKIN));
        Tangent tangent;
        tangent.time = splat(0);
        find_tangent(&tangent, type, &motion, &motion.start);
        store(task->clearances.items + first,
              minimum(separation_along_axis(type, &motion.start, tangent.normal),
                      separation_along_axis(type, &motion.end, tangent.normal)) -
                  (motion.radius + SAFE_FRACTION * motion.offset));
        Floats depth = minimum(tangent.distance - motion.gap, splat(0));
        choose_tangent(&tangent, type, &motion);
        unsigned near =
            first_lanes(task->candidates.count - first) &
            mask_bits(less(NEAREST * motion.offset, tangent.distance) &
                      less(tangent.distance, motion.reach)) &
            (type == PAIR_EDGE_EDGE ? mask_bits(is_inside_both(tangent.weights)) : ALL_LANES);
        if (!near)
            continue;
        Floats separation = maximum(
            dot3(weighted_sum(&motion.start, tangent.weights), tangent.normal) - motion.gap, depth);
        Float4Lanes weights = transposed((Float4Lanes){
            {tangent.weights[0], tangent.weights[1], tangent.weights[2], tangent.weights[3]}});
        Float4Lanes planes = transposed(
            (Float4Lanes){{tangent.normal.x, tangent.normal.y, tangent.normal.z, separation}});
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
