#include "collision/narrow_phase.h"
#include "collision/distance_lanes.h"

// Pairs that keep this fraction of their offset need no CCD, which allows far less.
static const float SAFE_FRACTION = 0.25F;

// Of pairs that are closing in, those that are near when they should arrive, and do not pass by.
LANES_INLINE Mask arrives(PairType type, PairPoints pair, const PairPoints *end, Floats fraction,
                          Floats reach) {
    for (int k = 1; k < 4; k++)
        pair.at[k] = mix3(pair.at[k], end->at[k], fraction);
    return less(closest_points_lanes(type, &pair).distance, reach);
}

void KERNEL(narrow_phase_visit_proximities)(const CollisionMesh *mesh, const CollisionTask *task,
                                            ProximityVisitor *visit, void *context) {
    for (int i = 0; i < task->batches.count; i++) {
        const CandidateBatch *batch = &task->batches.items[i];
        for (int column = 0; column < batch->count; column += LANES) {
            PairPoints start = gather_pairs(mesh->start, (const int32_t *)batch->points + column);
            PairPoints end = gather_pairs(mesh->end, (const int32_t *)batch->points + column);
            ClosestPoints closest = closest_points_lanes(task->type, &start);
            Floats offset = load(batch->offset + column);
            Floats reach = load(batch->radius + column) + CONTACT_REACH * offset;
            Floats later =
                dot3(weighted_sum(&end, closest.weights), closest.span) / closest.distance;
            unsigned near = mask_bits(less(closest.distance, reach));
            unsigned closing = mask_bits(less(later, reach)) & ~near;
            if (closing & batch_columns(batch, column)) {
                Floats fraction =
                    fraction_of(closest.distance - load(batch->radius + column) - offset,
                                closest.distance - later);
                near |= closing & mask_bits(arrives(task->type, start, &end, fraction, reach));
            }
            for (near &= batch_columns(batch, column); near; near &= near - 1) {
                int lane = __builtin_ctz(near);
                Candidate candidate = candidate_at(batch, column + lane, task->type);
                const float weights[] = {
                    lane_of(closest.weights[0], lane), lane_of(closest.weights[1], lane),
                    lane_of(closest.weights[2], lane), lane_of(closest.weights[3], lane)};
                visit(context, &candidate, weights, lane_of3(closest.span, lane));
            }
        }
    }
}

void KERNEL(narrow_phase_visit_unseparated)(const CollisionMesh *mesh, const CollisionTask *task,
                                            CandidateVisitor *visit, void *context) {
    for (int i = 0; i < task->batches.count; i++) {
        const CandidateBatch *batch = &task->batches.items[i];
        for (int column = 0; column < batch->count; column += LANES) {
            PairPoints start = gather_pairs(mesh->start, (const int32_t *)batch->points + column);
            PairPoints end = gather_pairs(mesh->end, (const int32_t *)batch->points + column);
            Floats needed =
                load(batch->radius + column) + SAFE_FRACTION * load(batch->offset + column);
            unsigned safe = mask_bits(less(needed, swept_separation(task->type, &start, &end)));
            for (unsigned unsure = ~safe & ALL_LANES & batch_columns(batch, column); unsure;
                 unsure &= unsure - 1) {
                Candidate candidate =
                    candidate_at(batch, column + __builtin_ctz(unsure), task->type);
                visit(context, &candidate);
            }
        }
    }
}
