// Cloth as fabric: a thin shell of triangles, stepped explicitly.
//
// Threads are so stiff that the membrane needs tens of thousands of substeps a second. Bending, air
// and the search for colliders are worked out once for a round of up to eight.
//
// A float's last bit, in a position, would strain a thread by as much as a point weighs. So
// positions stand still through a round, and the substeps work on small offsets from them.
//
// Points are sorted by their distance in edges from the first, and cut into bands of at least two
// such rings. A triangle and its flaps then lie within two bands, and it belongs to the later one.
#pragma once

#include "sim/element.h"

// Damping that no motion of the whole cloth feels. The membrane is strained as it will be this
// share of a substep later, which stills the fastest waves. And a change in its force is this share
// stronger at first, which stills the slow ones.
#define SHELL_LEAD 0.08
#define SHELL_LOSS 0.15

// Triangles come in blocks, with one in each column. Spare columns have no stiffness.
typedef struct {
    int32_t slots[3][MAX_LANES];
    float weft[2][MAX_LANES],
        warp[2][MAX_LANES];         // as an Element's, for the second and third corners
    float area[MAX_LANES];          // m², times its firmness
    float buckling[MAX_LANES];      // N/m of compression that it bears
    float threads[2][3][MAX_LANES]; // the weft and the warp at the round's start
} MembraneBlock;

typedef struct {
    int32_t slots[STENCIL][MAX_LANES];
    float hinges[6][MAX_LANES];      // an Element's, at hinge_index
    float rest_angles[3][MAX_LANES]; // radians
    float scales[4][MAX_LANES];      // 1/(2*area) of each flap, and then of the triangle
} BendingBlock;

// For a symmetric 3 × 3 matrix.
static inline int hinge_index(int row, int column) {
    return row == column ? row : 2 + row + column;
}

// Where a band starts. One more ends the last.
typedef struct {
    int slot, block;
} BandStart;

typedef struct {
    BandStart *bands;
    int32_t *triangles; // by column of each block in turn; -1 if it is spare
    MembraneBlock *membrane;
    BendingBlock *bending;
    float stretch[2], shear; // N/m
    float relaxation;        // share of its way that `settled` goes in a substep

    // By slot.
    float *gain;     // speed gained per newton
    Field3 offset;   // m; between rounds, only what the position had no digits for
    Field3 settled;  // the speed gained from the membrane of late
    Field3 steady;   // the speed gained from everything else, in each substep of this round
    Float4 *starts;  // the positions
    Float4 *ends;    // where the present motion leads by the round's end
    Float4 *probes;  // the offsets, with their lead
    Float4 *forces;  // N; zero between stages that sum and take them
    Float4 *normals; // likewise
} Shell;

// Each returns false if memory ran out. The first gives vertices their slots, and triangles their
// columns.
bool shell_lay_out(Body *body, Arena *arena);
bool shell_build(Body *body, Arena *arena);

// For the whole team: the parts of a round, which starts at this time.
void shell_open_round(Body *body, double time, Isa isa, const Worker *worker);
void shell_take_substeps(Body *body, int count, Isa isa, const Worker *worker);
void shell_close_round(Body *body, Isa isa, const Worker *worker);

// These reach into the band before their own.
ISA_DECLARE(Stage, membrane_begin);
ISA_DECLARE(Stage, membrane_pull);
ISA_DECLARE(Stage, bending_push);
ISA_DECLARE(Stage, bending_take_rest_angles);

// These keep to their own band.
ISA_DECLARE(Stage, shell_publish);
ISA_DECLARE(Stage, shell_prepare);
ISA_DECLARE(Stage, shell_move);
ISA_DECLARE(Stage, shell_finish);
