// The broad phase: lists the pairs of primitives that may come near each other.
//
// As in a Verlet list, the pairs are found with a margin, and serve for many collision steps. Each
// point is predicted to go on in a straight line, and the list is made again once any point strays
// from that line by its margin. Pairs are always listed in the order of bvh_pair_key, so neither
// the list's age nor the number of threads changes a result.
#pragma once

#include "base/array.h"
#include "collision/collision_mesh.h"

// A pair of primitives that may come near.
typedef struct {
    PairType type;
    int32_t points[4];
    int32_t primitives[2];
    float offset; // m that contact keeps them apart, beyond the radius
    float radius; // m, of a sphere or a capsule
} Candidate;

// A vector's worth of candidates, with one in each column.
typedef struct {
    int32_t points[4][MAX_LANES];
    int32_t primitives[2][MAX_LANES];
    float offset[MAX_LANES];
    float radius[MAX_LANES];
    int count;
} CandidateBatch;

// One thread's work at a time: the candidates whose first primitives are in a few leaves.
typedef struct {
    Range leaves;
    PairType type;
    Array(CandidateBatch) batches;
} CollisionTask;

typedef struct {
    CollisionTask *tasks;
    int task_count;
    // By point. The prediction is listed_at + age*velocity, and reaches `predicted` at `lifetime`.
    Float4 *listed_at, *velocity, *predicted;
    int age, lifetime; // collision steps
    bool is_stale;     // the last update made the list again
} BroadPhase;

// Returns false if memory ran out. Free it whatever the result.
bool broad_phase_init(BroadPhase *broad_phase, const CollisionMesh *mesh, Arena *arena);
void broad_phase_free(BroadPhase *broad_phase);

// Call this once for each collision step, before its first update.
static inline void broad_phase_advance(BroadPhase *broad_phase) { broad_phase->age++; }

// Call this after moving points in a way that no update has seen.
static inline void broad_phase_invalidate(BroadPhase *broad_phase) { broad_phase->lifetime = 0; }

// For the whole team: makes the list cover the paths from the mesh's `start` to its `end`. Worker w
// fills tasks w, w + count and so on, and may go on to read those without a barrier.
void broad_phase_update(BroadPhase *broad_phase, const CollisionMesh *mesh, Isa isa,
                        const Worker *worker);

int broad_phase_candidate_count(const BroadPhase *broad_phase);
bool broad_phase_ran_out_of_memory(const BroadPhase *broad_phase);

static inline Candidate candidate_at(const CandidateBatch *batch, int column, PairType type) {
    return (Candidate){type,
                       {batch->points[0][column], batch->points[1][column],
                        batch->points[2][column], batch->points[3][column]},
                       {batch->primitives[0][column], batch->primitives[1][column]},
                       batch->offset[column],
                       batch->radius[column]};
}

// A bit for each of a batch's candidates, from this column on.
static inline unsigned batch_columns(const CandidateBatch *batch, int column) {
    return ((1U << batch->count) - 1) >> column;
}

typedef void FindCandidates(const BroadPhase *broad_phase, const CollisionMesh *mesh, Isa isa,
                            CollisionTask *task);
ISA_DECLARE(FindCandidates, broad_phase_find_candidates);
