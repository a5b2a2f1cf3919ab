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
            store(leaf->boxes[k] + column, lows[k]);
            store(leaf->boxes[3 + k] + column, highs[k]);
        }
        all_low = minimum3(low, all_low);
        all_high = maximum3(high, all_high);
    }
    leaf->box =
        (Aabb){{-largest_lane(-all_low.x), -largest_lane(-all_low.y), -largest_lane(-all_low.z)},
               {largest_lane(all_high.x), largest_lane(all_high.y), largest_lane(all_high.z)}};
}

// Boxes whose members, in the order of an Aabb's, are `stride` floats apart.
typedef struct {
    const float *first;
    int stride;
} Boxes;

LANES_INLINE Boxes boxes_in(const BvhLeaf *leaf, int column) {
    return (Boxes){(const float *)leaf->boxes + column, MAX_LANES};
}

// Tests a vector of boxes against one.
LANES_INLINE Mask is_apart(Boxes many, Boxes one) {
    Mask apart[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        apart[k] =
            less(splat(one.first[(3 + k) * one.stride]), load(many.first + k * many.stride)) |
            less(load(many.first + (3 + k) * many.stride), splat(one.first[k * one.stride]));
    return apart[0] | apart[1] | apart[2];
}

// A bit for each of `count` boxes that overlaps a leaf's.
LANES_INLINE unsigned find_near(Boxes many, int count, const BvhLeaf *leaf) {
    unsigned far = 0;
    for (int column = 0; column < MAX_LANES; column += LANES)
        far |= mask_bits(is_apart((Boxes){many.first + column, many.stride},
                                  (Boxes){(const float *)&leaf->box, 1}))
               << column;
    return ~far & ((1U << count) - 1);
}

// Appends `first` plus the number of each of MAX_LANES bits that is set. Returns the new end.
LANES_INLINE int32_t *append_bits(int32_t *end, int first, unsigned bits) {
#pragma GCC unroll 2
    for (int column = 0; column < MAX_LANES; column += LANES) {
        unsigned own = bits >> column & ALL_LANES;
        store_ints(end,
                   bits_of(pack(from_bits(lane_numbers() + (first + column)), packing_for(own))));
        end += count_bits(own);
    }
    return end;
}

// Each stage of a search fills a list for the next, as short loops would mispredict their ends.
enum { NEAR_BATCH = 128, MAX_NEAR = NEAR_BATCH + MAX_LANES * (MAX_LANES + 1) };

typedef struct {
    const BvhLeaf *leaf;
    const Bvh *bvh;
    unsigned own_marks; // the leaf's columns that pair with unmarked primitives too
    int first_other;    // leaves with lower numbers are passed over
    OverlapVisitor *visit;
    void *context;
} Search;

// The leaf's columns that overlap the primitive at this place in the tree.
LANES_INLINE unsigned find_columns(const Search *search, int place, int own_corners,
                                   int their_corners) {
    const BvhLeaf *own = search->leaf;
    const BvhLeaf *theirs = &search->bvh->leaves[(unsigned)place / MAX_LANES];
    int i = place & (MAX_LANES - 1);
    unsigned columns = (search->own_marks | -(theirs->marks >> i & 1)) &
                       ((1U << (own == theirs ? i : own->count)) - 1);
#pragma GCC unroll 2
    for (int column = 0; column < MAX_LANES; column += LANES) {
        Mask ruled_out = is_apart(boxes_in(own, column), boxes_in(theirs, i));
#pragma GCC unroll 6
        for (int k = 0; k < own_corners * their_corners; k++)
            ruled_out |= equal_ints(load_ints(own->corners[k / their_corners] + column),
                                    splat_int(theirs->corners[k % their_corners][i]));
        columns &= ~(mask_bits(ruled_out) << column);
    }
    return columns;
}

// Visits the overlaps of the primitives at these places in the tree.
LANES_INLINE void visit_near(const Search *search, const int32_t *places, int count,
                             int own_corners, int their_corners) {
    unsigned columns[MAX_NEAR];
    int kept = 0;
    int32_t hits[MAX_NEAR];
    for (int i = 0; i < count; i++) {
        unsigned found = columns[kept] =
            find_columns(search, places[i], own_corners, their_corners);
        hits[kept] = places[i];
        kept += found != 0;
    }
    int32_t pairs[MAX_OVERLAPS];
    for (int i = 0; i < kept;) {
        int32_t *end = pairs;
        for (; i < kept && end < pairs + OVERLAP_BATCH; i++)
            end = append_bits(end, MAX_LANES * hits[i], columns[i]);
        search->visit(search->context,
                      &(Overlaps){search->leaf, search->bvh, (int)(end - pairs), pairs});
    }
}

// A subtree: its root, its first leaf, and its count of leaves.
typedef struct {
    int node, leaf, count;
} Subtree;

// The descent ends at subtrees whose leaves can be tested all at once.
LANES_INLINE void search_tree(const Search *search, int own_corners, int their_corners) {
    const Bvh *bvh = search->bvh;
    int first_leaf = search->first_other - bvh->leaves->number;
    int32_t places[MAX_NEAR]; // of the primitives that are near the leaf's box
    int32_t *end = places;
    Subtree waiting[32];
    waiting[0] = (Subtree){0, 0, bvh->leaf_count};
    for (int depth = 1; depth > 0;) {
        Subtree tree = waiting[--depth];
        if ((tree.leaf + tree.count <= first_leaf) |
            !(bvh->has_marks[tree.node] | (search->own_marks != 0)) |
            !aabbs_overlap(&bvh->nodes[tree.node], &search->leaf->box))
            continue;
        if (tree.count > MAX_LANES) {
            int half = tree.count / 2;
            waiting[depth++] = (Subtree){tree.node + 2 * half, tree.leaf + half, tree.count - half};
            waiting[depth++] = (Subtree){tree.node + 1, tree.leaf, half};
            continue;
        }
        unsigned near = find_near((Boxes){bvh->leaf_boxes + tree.leaf, bvh_row_length(bvh)},
                                  tree.count, search->leaf);
        for (near &= ~0U << max_int(first_leaf - tree.leaf, 0); near; near &= near - 1) {
            int number = tree.leaf + __builtin_ctz(near);
            const BvhLeaf *theirs = &bvh->leaves[number];
            end = append_bits(end, MAX_LANES * number,
                              find_near(boxes_in(theirs, 0), theirs->count, search->leaf) &
                                  (search->own_marks ? ~0U : theirs->marks));
        }
        if (end >= places + NEAR_BATCH) {
            visit_near(search, places, (int)(end - places), own_corners, their_corners);
            end = places;
        }
    }
    visit_near(search, places, (int)(end - places), own_corners, their_corners);
}

void KERNEL(bvh_visit_overlaps)(const BvhLeaf *leaf, const Bvh *bvh, bool only_marked,
                                OverlapVisitor *visit, void *context) {
    if (bvh->leaf_count == 0 || !aabbs_overlap(bvh->nodes, &leaf->box))
        return;
    Search search = {leaf,
                     bvh,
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
