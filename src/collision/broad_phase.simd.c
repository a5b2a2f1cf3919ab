// Turns overlapping boxes into candidates. Most such pairs never come near, and a separating axis
// rules them out, a vector at a time.
#include "collision/broad_phase.h"
#include "collision/distance_lanes.h"

// Vectors that go through each stage together. The stages are long chains of latency, which short
// loops let the CPU overlap.
enum { CHUNK = 8 };

typedef struct {
    const Prediction *prediction;
    const CollisionMesh *mesh;
    CollisionTask *task;
} Filter;

// A sliver may turn over, so primitives that touch across one at rest are never a pair.
static bool is_across_sliver(const CollisionMesh *mesh, PairType type, const int32_t points[4]) {
    bool near[2] = {false};
    for (int k = 0; k < 4; k++)
        near[k >= pair_first_count(type)] |= mesh->is_on_sliver[points[k]];
    return near[0] && near[1];
}

// A vector of pairs, at both ends of the epoch.
typedef struct {
    PairPoints from, to;
    Floats margins; // m, of both primitives together
} Sweep;

LANES_INLINE void predict_sweep(Sweep *sweep, PairType type, const Prediction *prediction,
                                const Candidate *pairs) {
    Float4Lanes first = LOAD_FLOAT4S(lane, prediction->from[pairs[lane].points[0]]);
    Floats margins[2] = {first.rows[3], splat(0)};
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++) {
        Float4Lanes own = LOAD_FLOAT4S(lane, prediction->from[pairs[lane].points[k]]);
        int primitive = k >= pair_first_count(type);
        margins[primitive] = maximum(margins[primitive], own.rows[3]);
        sweep->from.at[k] = sub3(xyz_of(own), xyz_of(first));
    }
    sweep->margins = margins[0] + margins[1];
    gather_pairs(&sweep->to, prediction->to, pairs);
}

// Gives candidates their points, and pads them to a whole vector.
LANES_INLINE void find_points(PairType type, const Overlaps *overlaps, Candidate *pairs) {
    for (int i = 0; i < overlaps->count; i++) {
        unsigned pair = (unsigned)overlaps->pairs[i];
        const BvhLeaf *other = &overlaps->bvh->leaves[pair / (MAX_LANES * MAX_LANES)];
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            pairs[i].points[k] =
                k < pair_first_count(type)
                    ? overlaps->leaf->corners[k][pair % MAX_LANES]
                    : other->corners[k - pair_first_count(type)][pair / MAX_LANES % MAX_LANES];
    }
    FOR_EACH_LANE(lane) memset(pairs[overlaps->count + lane].points, 0, sizeof pairs->points);
}

// Thins out the overlaps to those that may come within `reach`, and notes their separations.
// `scratch` has room for them all.
LANES_INLINE void drop_far(PairType type, const Prediction *prediction, Overlaps *overlaps,
                           Candidate *scratch, float reach, float *separations) {
    find_points(type, overlaps, scratch);
    Sweep sweeps[CHUNK];
    int kept = 0;
    for (int chunk = 0; chunk < overlaps->count; chunk += CHUNK * LANES) {
        int vectors = min_int(CHUNK, ceil_div(overlaps->count - chunk, LANES));
        for (int i = 0; i < vectors; i++)
            predict_sweep(&sweeps[i], type, prediction, scratch + chunk + i * LANES);
        Floats3 spans[CHUNK];
        for (int i = 0; i < vectors; i++)
            spans[i] = closest_points_lanes(type, &sweeps[i].from).span;
        for (int i = 0; i < vectors; i++) {
            int first = chunk + i * LANES;
            Floats3 axis = unit3(spans[i]);
            Floats separation = minimum(separation_along_axis(type, &sweeps[i].from, axis),
                                        separation_along_axis(type, &sweeps[i].to, axis)) -
                                sweeps[i].margins;
            unsigned near =
                mask_bits(less(separation, splat(reach))) & first_lanes(overlaps->count - first);
            store_ints(
                overlaps->pairs + kept,
                bits_of(pack(from_bits(load_ints(overlaps->pairs + first)), packing_for(near))));
            store(separations + kept, pack(separation, packing_for(near)));
            kept += count_bits(near);
        }
    }
    overlaps->count = kept;
}

// For pairs within one cloth, which may be near at rest. Returns how many of them are kept.
static int limit_offsets(PairType type, const CollisionMesh *mesh, Candidate *pairs, int count,
                         const float *separations, float sliver_width) {
    float rest_distances[MAX_OVERLAPS];
    for (int first = 0; first < count; first += LANES) {
        PairPoints rest;
        gather_pairs(&rest, mesh->rest, pairs + first);
        store(rest_distances + first, closest_points_lanes(type, &rest).distance);
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
        float limit = REST_FRACTION * rest_distances[i];
        pairs[kept] = pairs[i];
        pairs[kept].offset = limit < pairs[i].offset ? limit : pairs[i].offset;
        kept +=
            separations[i] < contact_reach(pairs[kept].offset) &&
            !(rest_distances[i] < sliver_width && is_across_sliver(mesh, type, pairs[kept].points));
    }
    return kept;
}

// The overlaps are put after the candidates that were found before, and thinned out there.
LANES_INLINE void keep_near(const Filter *filter, PairType type, Overlaps *overlaps) {
    const CollisionMesh *mesh = filter->mesh;
    const CollisionObject *a = leaf_object(mesh, overlaps->leaf);
    const CollisionObject *b = leaf_object(mesh, overlaps->bvh->leaves);
    float offset = a->collider || b->collider ? a->offset + b->offset
                                              : layer_offset_of(a, overlaps->leaf->type) +
                                                    layer_offset_of(b, overlaps->leaf->type);
    float radius = a->radius + b->radius;
    CandidateArray *found = &filter->task->found;
    if (!ARRAY_RESERVE(found, overlaps->count + LANES))
        return;
    Candidate *pairs = found->items + found->count;
    float separations[MAX_OVERLAPS];
    drop_far(type, filter->prediction, overlaps, pairs, radius + contact_reach(offset),
             separations);
    find_points(type, overlaps, pairs);
    for (int i = 0; i < overlaps->count; i++) {
        pairs[i].primitives[0] = overlap_first(overlaps, i);
        pairs[i].primitives[1] = overlap_second(overlaps, i);
        pairs[i].offset = offset;
        pairs[i].radius = radius;
    }
    found->count +=
        a == b && mesh->leaf_is_crowded[overlaps->leaf->number]
            ? limit_offsets(type, mesh, pairs, overlaps->count, separations, a->sliver_width)
            : overlaps->count;
}

static void keep_edge_pairs(void *filter, Overlaps *overlaps) {
    keep_near(filter, PAIR_EDGE_EDGE, overlaps);
}

static void keep_vertex_pairs(void *filter, Overlaps *overlaps) {
    keep_near(filter, PAIR_VERTEX_TRIANGLE, overlaps);
}

void KERNEL(broad_phase_find_candidates)(const Prediction *prediction, const CollisionMesh *mesh,
                                         Isa isa, CollisionTask *task) {
    bool edges = task->type == PAIR_EDGE_EDGE;
    task->found.count = 0;
    for (int leaf = task->leaves.begin; leaf < task->leaves.end; leaf++)
        collision_mesh_visit_overlaps(mesh, leaf, edges ? PRIMITIVE_EDGE : PRIMITIVE_TRIANGLE, true,
                                      isa, edges ? keep_edge_pairs : keep_vertex_pairs,
                                      &(Filter){prediction, mesh, task});
}
