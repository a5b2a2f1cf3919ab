// Puts the constraints in an order that vectors and threads can follow, and that depends on
// neither.
//
// There are three phases: the even slabs, the odd slabs, and the few constraints that have no slab.
// Two slabs of one phase share no point, so different threads can solve them. Within a phase, each
// constraint in turn takes the first colour that none of its points has yet. Colours are solved one
// after another, and the constraints of one colour a vector at a time.
#pragma once

#include "contact/constraints.h"

enum { PHASES = 3, MAX_COLORING_WORKERS = SLABS / 2 };

typedef Array(ContactConstraint *) ConstraintPointers;

// One worker's share of one phase.
typedef struct {
    _Alignas(64) ConstraintPointers sorted; // by colour; a vector may read past the last
    IntArray color_ends;                    // in `sorted`
    ConstraintPointers unsorted;            // scratch
    IntArray colors;                        // of `unsorted`
} ColoredPhase;

// The colours that a point has so far. It is all zeros between colourings.
typedef struct {
    uint64_t first_colors; // a bit for each
    int32_t later_colors;  // a count; past the first 64, gaps are not filled
} PointColors;

typedef struct {
    ColoredPhase shares[MAX_COLORING_WORKERS][PHASES];
    PointColors *points[PHASES];
} GraphColoring;

// Returns false if memory ran out. Free it whatever the result.
bool graph_coloring_init(GraphColoring *coloring, int point_count, Arena *arena);
void graph_coloring_free(GraphColoring *coloring);

// Chooses this worker's slabs, and colours their constraints. The lists must be complete, and no
// barrier is needed before the worker uses its shares. Returns false if memory ran out.
bool graph_color(GraphColoring *coloring, const ConstraintList *lists, int list_count,
                 const Worker *worker);
