#include "sim/features.h"

void features_place_colliders(Features *features, double time, bool still_ones_too) {
    features->time = time;
    for (ClashPart *part = features->parts + features->cloth_count;
         part < features->parts + features->part_count; part++) {
        if (!part->moves && !still_ones_too)
            continue;
        const VertexCache *cache = &part->collider->cache;
        InterpolatedPose shape = cache->poses ? vertex_cache_at(cache, time)
                                              : (InterpolatedPose){part->shape, part->shape, 0};
        part->pose = part->next_pose;
        part->next_pose = collider_pose(part->collider, time);
        for (int i = 0; i < part->point_count; i++)
            features->end[part->first_point + i] = float4_from(
                float3_from(transform_point(&part->next_pose, interpolated_point(&shape, i))));
    }
}

void features_place_cloths(Features *features, int substeps) {
    for (const ClashPart *part = features->parts; part < features->parts + features->cloth_count;
         part++) {
        State state = part->body->state;
        Float4 origin = float4_from(float3_from(part->body->origin));
        Float4 *end = features->end + part->first_point;
        for (int slot = 0; slot < part->point_count; slot++)
            end[slot] = float4_from(field3_get(state.position, slot)) + origin +
                        float4_from(field3_get(state.motion, slot)) * (float)substeps;
    }
}

static Box fit_nodes(Box *node, const Leaf *leaves, int count) {
    if (count == 1)
        return *node = leaves->box;
    Box a = fit_nodes(node + 1, leaves, count / 2);
    Box b = fit_nodes(node + count / 2 * 2, leaves + count / 2, count - count / 2);
    for (int k = 0; k < 3; k++) {
        node->low[k] = a.low[k] < b.low[k] ? a.low[k] : b.low[k];
        node->high[k] = a.high[k] > b.high[k] ? a.high[k] : b.high[k];
    }
    return *node;
}

void features_fit(Features *features, const Float4 *from, const Float4 *to, bool padded, Isa isa,
                  const Worker *worker) {
    Range own = team_partition(worker, KINDS * features->part_count);
    for (int i = own.begin; i < own.end; i++) {
        const ClashPart *part = &features->parts[i % features->part_count];
        const Tree *tree = &part->trees[i / features->part_count];
        if (tree->leaf_count == 0 || (features->fitted && !part->moves))
            continue;
        Leaf *leaves = &features->leaves[tree->first_leaf];
        float gap = features->cloth_count < features->part_count ? part->gap : part->layer_gap;
        float padding = part->radius + (padded ? PAIR_REACH * gap + part->leeway : 0);
        for (int k = 0; k < tree->leaf_count; k++)
            ISA_PICK(features_fit_leaf, isa)(&leaves[k], from, to, padding);
        fit_nodes(tree->nodes, leaves, tree->leaf_count);
    }
    team_barrier(worker);
}
