// Fits and searches the boxes of a BVH, a leaf at a time.
#include "collision/bvh.h"
#include "base/lanes_float4.h"

void KERNEL(bvh_fit_leaf)(BvhLeaf *leaf, const Float4 *from, const Float4 *to, float padding) {
    leaf->box = (Aabb){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int column = 0; column < MAX_LANES; column += LANES) {
        Floats3 low = splat3((Float3){INFINITY, INFINITY, INFINITY});
        Floats3 high = scale3(low, splat(-1));
        for (int k = 0; k <= (int)leaf->type; k++) {
            Floats3 a = gather_float4s(from, leaf->corners[k] + column);
            Floats3 b = gather_float4s(to, leaf->corners[k] + column);
            low = minimum3(minimum3(a, b), low);
            high = maximum3(maximum3(a, b), high);
        }
        const Floats lows[] = {low.x - padding, low.y - padding, low.z - padding};
        const Floats highs[] = {high.x + padding, high.y + padding, high.z + padding};
        for (int k = 0; k < 3; k++) {
            store(leaf->low[k] + column, lows[k]);
            store(leaf->high[k] + column, highs[k]);
            float min = -largest_lane(-lows[k]);
            float max = largest_lane(highs[k]);
            leaf->box.low[k] = min < leaf->box.low[k] ? min : leaf->box.low[k];
            leaf->box.high[k] = max > leaf->box.high[k] ? max : leaf->box.high[k];
        }
    }
}

// Each of these two gives a bit for each column.
LANES_INLINE unsigned columns_overlapping(const BvhLeaf *leaf, const Aabb *box) {
    unsigned apart = 0;
    for (int column = 0; column < MAX_LANES; column += LANES) {
        Floats gap = splat(0);
        for (int k = 0; k < 3; k++)
            gap = maximum(gap, maximum(load(leaf->low[k] + column) - box->high[k],
                                       box->low[k] - load(leaf->high[k] + column)));
        apart |= mask_bits(positive(gap)) << column;
    }
    return ~apart & ((1U << leaf->count) - 1);
}

LANES_INLINE unsigned columns_with_corner(const BvhLeaf *leaf, int32_t a, int32_t b) {
    unsigned bits = 0;
    for (int column = 0; column < MAX_LANES; column += LANES) {
        for (int k = 0; k < 3; k++) {
            Ints corners = load_ints(leaf->corners[k] + column);
            bits |= mask_bits(equal_ints(corners, splat_int(a)) | equal_ints(corners, splat_int(b)))
                    << column;
        }
    }
    return bits;
}

typedef struct {
    const BvhLeaf *leaf;
    int first_other; // leaves with lower numbers are passed over
    OverlapVisitor *visit;
    void *context;
} Search;

static void search_leaf(const Search *search, const BvhLeaf *theirs) {
    const BvhLeaf *own = search->leaf;
    for (unsigned near = columns_overlapping(own, &theirs->box); near; near &= near - 1) {
        int i = __builtin_ctz(near);
        Aabb box = {{own->low[0][i], own->low[1][i], own->low[2][i]},
                    {own->high[0][i], own->high[1][i], own->high[2][i]}};
        unsigned found = columns_overlapping(theirs, &box) &
                         ~columns_with_corner(theirs, own->corners[0][i], own->corners[1][i]);
        for (found &= own == theirs ? ~0U << i : ~0U; found; found &= found - 1)
            search->visit(search->context, MAX_LANES * own->number + i,
                          MAX_LANES * theirs->number + __builtin_ctz(found));
    }
}

// `first` is the number of the node's first leaf, which saves reading that leaf.
static void search_tree(const Search *search, const Aabb *box, const BvhLeaf *leaves, int first,
                        int count) {
    if (first + count <= search->first_other || !aabbs_overlap(box, &search->leaf->box))
        return;
    if (count == 1) {
        search_leaf(search, leaves);
        return;
    }
    int half = count / 2;
    search_tree(search, box + 1, leaves, first, half);
    search_tree(search, box + 2 * half, leaves + half, first + half, count - half);
}

void KERNEL(bvh_visit_overlaps)(const BvhLeaf *leaf, const Bvh *bvh, OverlapVisitor *visit,
                                void *context) {
    if (bvh->leaf_count == 0)
        return;
    Search search = {leaf, leaf->type == bvh->leaves->type ? leaf->number : 0, visit, context};
    search_tree(&search, bvh->nodes, bvh->leaves, bvh->leaves->number, bvh->leaf_count);
}
