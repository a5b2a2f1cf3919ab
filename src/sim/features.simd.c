// Fits and searches the boxes of features.
#include "sim/features.h"
#include "base/lanes_float4.h"

void KERNEL(features_fit_leaf)(Leaf *leaf, const Float4 *from, const Float4 *to, float padding) {
    leaf->box = (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int column = 0; column < MAX_LANES; column += LANES) {
        Floats3 low = splat3((Float3){INFINITY, INFINITY, INFINITY});
        Floats3 high = scale3(low, splat(-1));
        for (int k = 0; k <= (int)leaf->kind; k++) {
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

// A bit for each column.
LANES_INLINE unsigned columns_in(const Leaf *leaf, const Box *box) {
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

LANES_INLINE unsigned columns_holding(const Leaf *leaf, int32_t a, int32_t b) {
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
    const Leaf *leaves;
    int leaf;
    int first_other; // leaf
    PairVisitor *visit;
    void *context;
} Search;

static void search_leaf(const Search *search, int other) {
    const Leaf *own = &search->leaves[search->leaf];
    const Leaf *theirs = &search->leaves[other];
    for (unsigned near = columns_in(own, &theirs->box); near; near &= near - 1) {
        int i = __builtin_ctz(near);
        Box box = {{own->low[0][i], own->low[1][i], own->low[2][i]},
                   {own->high[0][i], own->high[1][i], own->high[2][i]}};
        unsigned found = columns_in(theirs, &box) &
                         ~columns_holding(theirs, own->corners[0][i], own->corners[1][i]);
        for (found &= own == theirs ? ~0U << i : ~0U; found; found &= found - 1)
            search->visit(search->context, MAX_LANES * search->leaf + i,
                          MAX_LANES * other + __builtin_ctz(found));
    }
}

static void search_tree(const Search *search, const Box *node, int first, int count) {
    if (first + count <= search->first_other ||
        !boxes_overlap(node, &search->leaves[search->leaf].box))
        return;
    if (count == 1) {
        search_leaf(search, first);
        return;
    }
    search_tree(search, node + 1, first, count / 2);
    search_tree(search, node + count / 2 * 2, first + count / 2, count - count / 2);
}

void KERNEL(features_visit_overlaps)(const Features *features, int leaf, Kind kind,
                                     PairVisitor *visit, void *context) {
    const Leaf *own = &features->leaves[leaf];
    Search search = {features->leaves, leaf, own->kind == kind ? leaf : 0, visit, context};
    for (int i = 0;
         i < (own->part < features->cloth_count ? features->part_count : features->cloth_count);
         i++) {
        const Tree *tree = &features->parts[i].trees[kind];
        if (tree->leaf_count > 0)
            search_tree(&search, tree->nodes, tree->first_leaf, tree->leaf_count);
    }
}
