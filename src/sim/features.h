// The vertices, edges and triangles of cloths and colliders, in trees of boxes.
//
// A sphere is a vertex with a radius, a capsule an edge with one, and a box twelve triangles.
// Planes have no features. All points are numbered together, and are in world coordinates: the very
// floats that a frame shows.
#pragma once

#include "sim/body.h"

// A feature has one corner more than its kind's number.
typedef enum { VERTICES, EDGES, TRIANGLES, KINDS } Kind;

// Features that come within this many times their gap are in contact.
#define PAIR_REACH 1.25F

typedef struct {
    float low[3], high[3];
} Box;

// Features that lie together, one in each column. Feature n is column n % MAX_LANES of leaf n /
// MAX_LANES.
typedef struct {
    int32_t corners[3][MAX_LANES]; // the last repeats, if there are fewer
    int32_t wings[2][MAX_LANES];   // of an edge: the far corners of its triangles, or -1
    float low[3][MAX_LANES], high[3][MAX_LANES];
    Box box;
    int count;
    int part;
    Kind kind;
} Leaf;

// The node over some leaves is followed by the subtrees of their first half, and of the rest.
typedef struct {
    int first_leaf, leaf_count;
    Box *nodes;
} Tree;

typedef struct {
    Body *body; // or else
    const Collider *collider;
    const Float3 *shape;       // a collider's points, in its own frame
    Transform pose, next_pose; // its frame at the round's start and end
    bool moves;
    int first_point, point_count; // a body's points are its slots
    float radius;
    float gap;       // m that a cloth keeps from colliders
    float layer_gap; // m; its half of the gap between layers
    float leeway;    // m that a point may stray from its forecast before pairs are listed again
    Tree trees[KINDS];
} ClashPart;

typedef struct {
    ClashPart *parts; // cloths first
    int part_count, cloth_count;
    Leaf *leaves;
    int leaf_count;
    int point_count;
    float spacing; // m; the mean edge of the finest cloth

    double time; // s, of the colliders' `end`
    bool fitted; // the parts that stand still have their boxes

    // By point.
    Float4 *rest;
    Float4 *start, *end; // of the round
    float *lightness;    // 1/kg; 0 for a pin or a collider
    float *sliver;       // m; if it is a corner of a sliver, the most that those are wide. Else 0
    int32_t *point_parts;
} Features;

// Leaves the boxes empty. False if memory ran out.
bool features_build(Features *features, Sim *sim, Arena *arena);

// Set `end`: for colliders at a time, and for cloths after this many more substeps of their motion.
void features_place_colliders(Features *features, double time, bool still_ones_too);
void features_place_cloths(Features *features, int substeps);

// For the whole team. The boxes of parts that move then hold the straight paths between two poses;
// with `padded`, also all that is within their gaps and leeway.
void features_fit(Features *features, const Float4 *from, const Float4 *to, bool padded, Isa isa,
                  const Worker *worker);

static inline const Leaf *leaf_of(const Features *features, int feature) {
    return &features->leaves[feature / MAX_LANES];
}
static inline const ClashPart *part_of(const Features *features, int feature) {
    return &features->parts[leaf_of(features, feature)->part];
}
static inline int32_t corner_of(const Features *features, int feature, int corner) {
    return leaf_of(features, feature)->corners[corner][feature % MAX_LANES];
}

static inline bool boxes_overlap(const Box *a, const Box *b) {
    return (a->low[0] <= b->high[0]) & (b->low[0] <= a->high[0]) & (a->low[1] <= b->high[1]) &
           (b->low[1] <= a->high[1]) & (a->low[2] <= b->high[2]) & (b->low[2] <= a->high[2]);
}

typedef void FitLeaf(Leaf *leaf, const Float4 *from, const Float4 *to, float padding);
ISA_DECLARE(FitLeaf, features_fit_leaf);

typedef void PairVisitor(void *context, int feature, int other);

// Visits each feature of the leaf with each of this kind whose box overlaps its own, in the order
// of pair_order. It leaves out those that share a point, those that are both of colliders, and a
// pair of edges whose second comes first.
typedef void VisitOverlaps(const Features *features, int leaf, Kind kind, PairVisitor *visit,
                           void *context);
ISA_DECLARE(VisitOverlaps, features_visit_overlaps);

static inline uint64_t pair_order(int feature, int other) {
    return (uint64_t)(feature / MAX_LANES) << 36 | (uint64_t)(other / MAX_LANES) << 8 |
           (uint64_t)(feature % MAX_LANES) << 4 | (uint64_t)(other % MAX_LANES);
}
