#include "sim/features.h"

void features_place_colliders(Features *features, double time, bool still_ones_too) {
    features->time = time;
    for (ClashPart *part = features->parts + features->cloth_count;
         part < features->parts + features->part_count; part++) {
        if (!part->moves && !still_ones_too)
            continue;
        const PointCache *cache = &part->collider->cache;
        Blend shape = cache->poses ? pc2_blend(cache, time) : (Blend){part->shape, part->shape, 0};
        part->pose = part->next_pose;
        part->next_pose = collider_pose(part->collider, time);
        for (int i = 0; i < part->point_count; i++)
            features->end[part->first_point + i] =
                quad_from(float3_from(rigid_apply(&part->next_pose, blend_at(&shape, i))));
    }
}

void features_place_cloths(Features *features, int substeps) {
    for (const ClashPart *part = features->parts; part < features->parts + features->cloth_count;
         part++) {
        State state = part->body->state;
        Quad origin = quad_from(float3_from(part->body->origin));
        Quad *end = features->end + part->first_point;
        for (int slot = 0; slot < part->point_count; slot++)
            end[slot] = quad_from(field3_get(state.position, slot)) + origin +
                        quad_from(field3_get(state.motion, slot)) * (float)substeps;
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

void features_fit(Features *features, const Quad *from, const Quad *to, bool padded, Isa isa,
                  const Worker *worker) {
    Range own = team_share(worker, KINDS * features->part_count);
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
    team_wait(worker);
}
