// Predicts the paths of a collision mesh's points, so that the broad phase's list can last.
//
// Each point is expected to stay within a margin of a straight line, through an epoch of a few
// collision steps. A slow point's line has no length, and so holds for later epochs too. A point is
// predicted again when it strays, or when its line ends. Predictions only affect speed.
#pragma once

#include "collision/collision_mesh.h"

// In ticks.
typedef struct {
    int64_t start;
    int length;
} TickSpan;

typedef struct {
    TickSpan epoch;
    int64_t checked_at; // the last collision step's start

    // By point.
    Float4 *from, *to; // the line, at the epoch's start and end; the fourth member of `from` is the
                       // margin in metres
    Float4 *low, *high; // the corners of a box that holds the rest of the line, with its margin
    bool *is_new;       // the last update predicted it again

    int64_t updates; // that have predicted any point; the caller counts each once it has used it
    _Atomic int64_t *last_updates; // by object: the last of those that predicted one of its own
} Prediction;

// Returns false if memory ran out.
bool prediction_init(Prediction *prediction, const CollisionMesh *mesh, Arena *arena);

// For the whole team: makes the predictions hold the paths from the mesh's `start` to its `end`.
// While `end` is only a guess, it leaves room for that to change. Returns how many points were
// predicted again.
int prediction_update(Prediction *prediction, const CollisionMesh *mesh, TickSpan step,
                      bool is_guess, const Worker *worker);
