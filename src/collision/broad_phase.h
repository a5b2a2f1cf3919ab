// The broad phase: lists the pairs of primitives that may come near each other.
//
// As in a Verlet list, the pairs are found with a margin, and serve for many collision steps. Only
// the pairs of points that prediction.h has predicted again are listed again. Pairs are always kept
// in the order of bvh_pair_key, so neither the list's age nor the number of threads changes a
// result.
#pragma once

#include "base/array.h"
#include "collision/candidate.h"
#include "collision/prediction.h"

typedef Array(Candidate) CandidateArray;

// One thread's work at a time: the candidates whose first primitives are in a few leaves of one
// tree.
typedef struct {
    _Alignas(64) Range leaves;
    PairType type;
    CandidateArray candidates; // a vector may read past the last
    CandidateArray found;      // scratch
    Array(float) clearances;   // as narrow_phase.h has them; emptied when the candidates change
} CollisionTask;

typedef struct {
    CollisionTask *tasks;
    int task_count;
    Prediction prediction;
    bool has_lost_boxes; // set this after fitting the mesh's boxes to anything else
} BroadPhase;

// Returns false if memory ran out. Free it whatever the result.
bool broad_phase_init(BroadPhase *broad_phase, const CollisionMesh *mesh, Arena *arena);
void broad_phase_free(BroadPhase *broad_phase);

// For the whole team: makes the list cover the paths from the mesh's `start` to its `end`. While
// `end` is only a guess, it leaves room for that to change. Returns how many points it listed
// again.
//
// Worker w fills tasks w, w + count and so on, and may go on to read those without a barrier.
int broad_phase_update(BroadPhase *broad_phase, const CollisionMesh *mesh, TickSpan step,
                       bool is_guess, Isa isa, const Worker *worker);

int broad_phase_candidate_count(const BroadPhase *broad_phase);
bool broad_phase_ran_out_of_memory(const BroadPhase *broad_phase);

static inline uint64_t candidate_key(const Candidate *candidate) {
    return bvh_pair_key(candidate->primitives[0], candidate->primitives[1]);
}

// Replaces the task's `found` with the candidates that have a marked primitive.
typedef void FindCandidates(const Prediction *prediction, const CollisionMesh *mesh, Isa isa,
                            CollisionTask *task);
ISA_DECLARE(FindCandidates, broad_phase_find_candidates);
