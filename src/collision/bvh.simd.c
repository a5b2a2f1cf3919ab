// Fits and searches the boxes of a BVH, a leaf at a time.
#include "collision/bvh.h"
#include "base/lanes_float4.h"

void KERNEL(bvh_fit_leaf)(BvhLeaf *leaf, const Float4 *from, const Float4 *to, float padding) {
    const Floats3 nothing = splat3((Float3){INFINITY, INFINITY, INFINITY});
    Floats3 all_low = nothing;
    Floats3 all_high = scale3(nothing, splat(-1));
    for (int column = 0; column < MAX_LANES; column += LANES) {
        Floats3 low = nothing;
        Floats3 high = scale3(nothing, splat(-1));
        for (int k = 0; k <= (int)leaf->type; k++) {
            Floats3 a = gather_float4s(from, leaf->corners[k] + column);
            Floats3 b = from == to ? a : gather_float4s(to, leaf->corners[k] + column);
            low = minimum3(minimum3(a, b), low);
            high = maximum3(maximum3(a, b), high);
        }
        low = sub3(low, splat3((Float3){padding, padding, padding}));
        high = add3(high, splat3((Float3){padding, padding, padding}));
        const Floats lows[] = {low.x, low.y, low.z};
        const Floats highs[] = {high.x, high.y, high.z};
        for (int k = 0; k < 3; k++) {
            store(leaf->low[k] + column, lows[k]);
            store(leaf->high[k] + column, highs[k]);
        }
        all_low = minimum3(low, all_low);
        all_high = maximum3(high, all_high);
    }
    leaf->box =
        (Aabb){{-largest_lane(-all_low.x), -largest_lane(-all_low.y), -largest_lane(-all_low.z)},
               {largest_lane(all_high.x), largest_lane(all_high.y), largest_lane(all_high.z)}};
}

// For a vector of a leaf's columns, and a box whose sides along each axis are `stride` floats
// apart.
LANES_INLINE Mask is_apart(const BvhLeaf *leaf, int column, const float *low, const float *high,
                           int stride) {
    Floats gaps[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        gaps[k] = maximum(load(leaf->low[k] + column) - high[k * stride],
                          low[k * stride] - load(leaf->high[k] + column));
    return positive(maximum(maximum(gaps[0], gaps[1]), gaps[2]));
}

// Two leaves have at most MAX_LANES² pairs, and a vector is stored whole.
enum { BATCH = 256, BUFFER = BATCH + MAX_LANES * (MAX_LANES + 1) };

typedef struct {
    Overlaps found;
    unsigned own_marks; // the leaf's columns that pair with unmarked primitives too
    int first_other;    // leaves with lower numbers are passed over
    OverlapVisitor *visit;
    void *context;
} Search;

// Takes each of their primitives that is near the leaf, against all of the leaf's own at once.
LANES_INLINE void search_leaf(Search *search, const BvhLeaf *theirs, int own_corners,
                              int their_corners) {
    const BvhLeaf *own = search->found.leaf;
    unsigned far = 0;
    for (int column = 0; column < MAX_LANES; column += LANES)
        far |= mask_bits(is_apart(theirs, column, own->box.low, own->box.high, 1)) << column;
    unsigned near = ~far & ((1U << theirs->count) - 1) & (search->own_marks ? ~0U : theirs->marks);
    int first = MAX_LANES * (theirs->number - search->found.bvh->leaves->number);
    int32_t *next = search->found.pairs + search->found.count;
    for (; near; near &= near - 1) {
        int i = __builtin_ctz(near);
        unsigned wanted = (search->own_marks | -(theirs->marks >> i & 1)) &
                          ((1U << (own == theirs ? i : own->count)) - 1);
#pragma GCC unroll 2
        for (int column = 0; column < MAX_LANES; column += LANES) {
            Mask ruled_out = is_apart(own, column, (const float *)theirs->low + i,
                                      (const float *)theirs->high + i, MAX_LANES);
#pragma GCC unroll 6
            for (int k = 0; k < own_corners * their_corners; k++)
                ruled_out |= equal_ints(load_ints(own->corners[k / their_corners] + column),
                                        splat_int(theirs->corners[k % their_corners][i]));
            unsigned bits = ~mask_bits(ruled_out) & wanted >> column & ALL_LANES;
            Ints pairs = lane_numbers() + (MAX_LANES * (first + i) + column);
            store_ints(next, bits_of(pack(from_bits(pairs), packing_for(bits))));
            next += count_bits(bits);
        }
    }
    search->found.count = (int)(next - search->found.pairs);
}

static void flush(Search *search) {
    if (search->found.count > 0)
        search->visit(search->context, &search->found);
    search->found.count = 0;
}

// A subtree: its root, its first leaf, and its count of leaves.
typedef struct {
    int node, leaf, count;
} Subtree;

LANES_INLINE void search_tree(Search *search, int own_corners, int their_corners) {
    const Bvh *bvh = search->found.bvh;
    int first_leaf = search->first_other - bvh->leaves->number;
    Subtree waiting[32] = {{0, 0, bvh->leaf_count}};
    for (int depth = 1; depth > 0;) {
        Subtree tree = waiting[--depth];
        while ((tree.leaf + tree.count > first_leaf) &
               (bvh->has_marks[tree.node] | (search->own_marks != 0)) &
               aabbs_overlap(&bvh->nodes[tree.node], &search->found.leaf->box)) {
            if (tree.count == 1) {
                search_leaf(search, &bvh->leaves[tree.leaf], own_corners, their_corners);
                break;
            }
            int half = tree.count / 2;
            waiting[depth++] = (Subtree){tree.node + 2 * half, tree.leaf + half, tree.count - half};
            tree = (Subtree){tree.node + 1, tree.leaf, half};
        }
        if (search->found.count >= BATCH)
            flush(search);
    }
    flush(search);
}

void KERNEL(bvh_visit_overlaps)(const BvhLeaf *leaf, const Bvh *bvh, bool only_marked,
                                OverlapVisitor *visit, void *context) {
    if (bvh->leaf_count == 0 || !aabbs_overlap(bvh->nodes, &leaf->box))
        return;
    int32_t pairs[BUFFER];
    Search search = {{leaf, bvh, 0, pairs},
                     only_marked ? leaf->marks : ~0U,
                     leaf->type == bvh->leaves->type ? leaf->number : 0,
                     visit,
                     context};
    // A vertex or an edge repeats its last corner, so the last case would serve for all.
    if (leaf->type == PRIMITIVE_VERTEX)
        search_tree(&search, 1, 3);
    else if (bvh->leaves->type == PRIMITIVE_EDGE)
        search_tree(&search, 2, 2);
    else
        search_tree(&search, 2, 3);
}
