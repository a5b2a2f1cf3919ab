// Sifts pairs a vector at a time, and hands on the few that matter.
#include "sim/nearest_lanes.h"

// Within one cloth, a pair's gap is at most this share of its distance at rest.
static const float REST_FRACTION = 0.5F;

static const float GUARDED_FRACTION = 0.25F; // of a gap; the guard's own floor is well below this

typedef struct {
    const Clash *clash;
    Chunk *chunk;
    PairBlock waiting;
    float leeway[MAX_LANES];
    float same_cloth[MAX_LANES]; // 1 or 0
} Lister;

LANES_INLINE unsigned used_lanes(const PairBlock *block, int column) {
    return ((1U << block->count) - 1) >> column & ALL_LANES;
}

static void keep(BlockArray *blocks, const PairBlock *from, int column) {
    PairBlock *block = blocks->count > 0 ? (PairBlock *)blocks->items + blocks->count - 1 : NULL;
    if (!block || block->count == MAX_LANES) {
        if (!ARRAY_RESERVE(blocks, 1))
            return;
        block = &blocks->items[blocks->count++];
        *block = (PairBlock){0};
    }
    int place = block->count++;
    for (int k = 0; k < 4; k++)
        block->points[k][place] = from->points[k][column];
    for (int k = 0; k < 2; k++)
        block->features[k][place] = from->features[k][column];
    block->gap[place] = from->gap[column];
    block->radius[place] = from->radius[column];
}

// A sliver may turn over, so what touches across one at rest is no pair.
static bool is_across_sliver(const Features *features, Kind kind, const PairBlock *block,
                             int column, float apart) {
    bool near[2] = {false};
    for (int k = 0; k < 4; k++)
        near[k > (int)kind] |= apart < features->sliver[block->points[k][column]];
    return near[0] && near[1];
}

static void sift(Lister *lister) {
    const Clash *clash = lister->clash;
    PairBlock *block = &lister->waiting;
    Kind kind = lister->chunk->kind;
    for (int column = 0; column < block->count; column += LANES) {
        Poses from = gather_poses(clash->listed_at, block, column);
        Poses to = gather_poses(clash->horizon, block, column);
        Floats room = room_between(kind, &from, &to) - load(block->radius + column) -
                      load(lister->leeway + column);
        Floats gap = load(block->gap + column);
        if (!(mask_bits(less(room, PAIR_REACH * gap)) & used_lanes(block, column)))
            continue;
        Poses rest = gather_poses(clash->features.rest, block, column);
        Floats apart = choose(positive(load(lister->same_cloth + column)),
                              find_gaps(kind, &rest).distance, splat(INFINITY));
        gap = minimum(gap, REST_FRACTION * apart);
        store(block->gap + column, gap);
        for (unsigned near = mask_bits(less(room, PAIR_REACH * gap)) & used_lanes(block, column);
             near; near &= near - 1) {
            int lane = __builtin_ctz(near);
            if (!is_across_sliver(&clash->features, kind, block, column + lane,
                                  lane_of(apart, lane)))
                keep(&lister->chunk->blocks, block, column + lane);
        }
    }
    block->count = 0;
}

static void offer(void *context, int feature, int other) {
    Lister *lister = context;
    const Features *features = &lister->clash->features;
    const ClashPart *a = part_of(features, feature);
    const ClashPart *b = part_of(features, other);
    PairBlock *block = &lister->waiting;
    int column = block->count++;
    int own_corners = (int)lister->chunk->kind + 1;
    for (int k = 0; k < 4; k++)
        block->points[k][column] = k < own_corners ? corner_of(features, feature, k)
                                                   : corner_of(features, other, k - own_corners);
    block->features[0][column] = feature;
    block->features[1][column] = other;
    block->gap[column] = a->body && b->body ? a->layer_gap + b->layer_gap : a->gap + b->gap;
    block->radius[column] = a->radius + b->radius;
    lister->leeway[column] = a->leeway + b->leeway;
    lister->same_cloth[column] = a == b;
    if (block->count == MAX_LANES)
        sift(lister);
}

void KERNEL(pairs_list)(const Clash *clash, Chunk *chunk) {
    Lister lister = {.clash = clash, .chunk = chunk};
    chunk->blocks.count = 0;
    VisitOverlaps *visit_overlaps = KERNEL(features_visit_overlaps);
    for (int leaf = chunk->leaves.begin; leaf < chunk->leaves.end; leaf++)
        visit_overlaps(&clash->features, leaf, chunk->kind == EDGES ? EDGES : TRIANGLES, offer,
                       &lister);
    sift(&lister);
}

// Of pairs that are closing in, those that are near when they should arrive, and do not pass by.
LANES_INLINE Mask arrives(Kind kind, Poses poses, const Poses *end, Floats fraction, Floats reach) {
    for (int k = 1; k < 4; k++)
        poses.at[k] = mix3(poses.at[k], end->at[k], fraction);
    return less(find_gaps(kind, &poses).distance, reach);
}

void KERNEL(pairs_find_presses)(const Clash *clash, Chunk *chunk) {
    const PairBlock *blocks = chunk->blocks.items;
    chunk->presses.count = 0;
    for (int i = 0; i < chunk->blocks.count; i++) {
        const PairBlock *block = &blocks[i];
        for (int column = 0; column < block->count; column += LANES) {
            Poses start = gather_poses(clash->features.start, block, column);
            Poses end = gather_poses(clash->features.end, block, column);
            Gaps gaps = find_gaps(chunk->kind, &start);
            Floats gap = load(block->gap + column);
            Floats reach = load(block->radius + column) + PAIR_REACH * gap;
            Floats later = dot3(weighted_sum(&end, gaps.weights), gaps.span) / gaps.distance;
            unsigned near = mask_bits(less(gaps.distance, reach));
            unsigned closing = mask_bits(less(later, reach)) & ~near;
            if (closing & used_lanes(block, column)) {
                Floats fraction = fraction_of(gaps.distance - load(block->radius + column) - gap,
                                              gaps.distance - later);
                near |= closing & mask_bits(arrives(chunk->kind, start, &end, fraction, reach));
            }
            for (near &= used_lanes(block, column); near; near &= near - 1) {
                int lane = __builtin_ctz(near);
                Pair pair = pair_in(block, column + lane);
                const float weights[] = {
                    lane_of(gaps.weights[0], lane), lane_of(gaps.weights[1], lane),
                    lane_of(gaps.weights[2], lane), lane_of(gaps.weights[3], lane)};
                presses_consider(clash, chunk, &pair, weights, lane_of3(gaps.span, lane));
            }
        }
    }
}

void KERNEL(pairs_find_hits)(const Clash *clash, Chunk *chunk) {
    const PairBlock *blocks = chunk->blocks.items;
    chunk->hits.count = 0;
    for (int i = 0; i < chunk->blocks.count; i++) {
        const PairBlock *block = &blocks[i];
        for (int column = 0; column < block->count; column += LANES) {
            Poses start = gather_poses(clash->features.start, block, column);
            Poses end = gather_poses(clash->features.end, block, column);
            Floats floor =
                load(block->radius + column) + GUARDED_FRACTION * load(block->gap + column);
            unsigned safe = mask_bits(less(floor, room_between(chunk->kind, &start, &end)));
            for (unsigned unsure = ~safe & used_lanes(block, column); unsure;
                 unsure &= unsure - 1) {
                Pair pair = pair_in(block, column + __builtin_ctz(unsure));
                guard_examine(clash, chunk, &pair);
            }
        }
    }
}
