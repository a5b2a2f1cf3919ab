// Predicts the paths of a collision mesh's points, so that the broad phase's list can last.
//
// Each point is expected to go on in a straight line for a while, and to stay within a margin of
// it. The points of one leaf are predicted together, and again once any of them strays or their
// time is up. Margins and lifetimes adapt to how well that went. They only affect speed.
#pragma once

#include "collision/collision_mesh.h"

// For the points of one leaf. Times are in ticks.
typedef struct {
    const BvhLeaf *leaf;
    int64_t made_at, expires_at;
    float margin; // as a fraction of each point's spacing
} LeafPrediction;

typedef struct {
    LeafPrediction *leaves; // of the vertices that can move
    int leaf_count;
    int64_t checked_at; // the last collision step's start

    // By point.
    Float4 *anchor;     // where the line starts; the fourth member is the margin in metres
    Float4 *expected;   // the same at this collision step's start
    Float4 *velocity;   // per tick; the fourth member is the ticks that are left from that start
    Float4 *low, *high; // the corners of a box that holds the rest of the path, with its margin
    bool *is_new;       // the last update predicted it again
} Prediction;

// A collision step, in ticks.
typedef struct {
    int64_t start;
    int length;
} TickSpan;

// Returns false if memory ran out.
bool prediction_init(Prediction *prediction, const CollisionMesh *mesh, Arena *arena);

// For the whole team: makes the predictions hold the paths from the mesh's `start` to its `end`.
// Points may use up this fraction of their margins. Returns how many were predicted again.
int prediction_update(Prediction *prediction, const CollisionMesh *mesh, TickSpan step,
                      float tolerance, const Worker *worker);
