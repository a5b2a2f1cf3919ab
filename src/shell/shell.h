// The inside of the thin-shell model.
//
// Yarns are so stiff that the membrane needs tens of thousands of substeps a second. Bending, the
// air and the collider planes are worked out once for a collision step of up to eight.
//
// Rounding a position to a float would put as much tension in a yarn as a vertex weighs. So
// positions stand still through a collision step, and the substeps work on small displacements.
//
// Vertices are sorted by their distance in edges from the first, and cut into bands of at least two
// such rings. A triangle and its three neighbours then lie within two bands, and the triangle
// belongs to the later one.
#pragma once

#include "cloth/schedule.h"
#include "contact/collider_planes.h"
#include "shell/rest_element.h"

// Internal damping, which does not slow rigid motion. Stiffness-proportional (Rayleigh) damping
// evaluates strain at x + RAYLEIGH_BETA*v*dt, and damps high frequencies. A viscoelastic term adds
// VISCOELASTIC_RATIO times the difference between the force and its running average, and damps low
// ones.
#define RAYLEIGH_BETA 0.08
#define VISCOELASTIC_RATIO 0.15

// Triangles come in blocks, with one in each column. Spare columns have no stiffness.
typedef struct {
    int32_t slots[3][MAX_LANES];
    // As a RestElement has them, for the second and third corners.
    float weft[2][MAX_LANES], warp[2][MAX_LANES];
    float area[MAX_LANES];        // m², times the triangle's stiffness scale
    float buckling[MAX_LANES];    // N/m of compression that the triangle bears
    float yarns[2][3][MAX_LANES]; // the weft and the warp at the collision step's start
} MembraneBlock;

typedef struct {
    int32_t slots[STENCIL][MAX_LANES];
    float hinges[6][MAX_LANES];      // a RestElement's, at hinge_index
    float rest_angles[3][MAX_LANES]; // radians
    float scales[4][MAX_LANES];      // 1/(2*area) of each neighbour, and then of the triangle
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
    Cloth cloth;
    BandStart *bands;
    int32_t *triangles; // by column of each block in turn; -1 if it is spare
    MembraneBlock *membrane;
    BendingBlock *bending;
    float stretch[2], shear; // N/m
    float relaxation;        // the weight of each substep in `filtered_membrane_dv`
    ColliderPlanes planes;

    // By slot.
    float *dt2_over_mass; // dv for each newton
    // Metres from the particle's position. Between collision steps, this holds only the remainder
    // that the position had no digits for.
    Vec3Array displacement;
    Vec3Array filtered_membrane_dv; // the running average of the membrane's dv
    Vec3Array external_dv;        // from bending, gravity and the air, through this collision step
    Float4 *starts;               // the positions
    Float4 *ends;                 // where the velocities lead by the collision step's end
    Float4 *damped_displacements; // the displacements, plus RAYLEIGH_BETA times the velocities
    Float4 *forces;               // N; zero, except between the stages that sum and take them
    Float4 *normals;              // likewise
} Shell;

static inline Shell *shell_of(const Cloth *cloth) { return (Shell *)cloth; }

// The model's `plan` and `lay_out`. The second also gives triangles their columns.
double shell_plan(ClothDef *def, double step_seconds, Arena *arena);
bool shell_lay_out(Cloth *cloth, Arena *arena);

// These stages reach into the band before their own.
ISA_DECLARE(BandStage, membrane_store_yarns);
ISA_DECLARE(BandStage, membrane_add_forces);
ISA_DECLARE(BandStage, bending_add_forces);
ISA_DECLARE(BandStage, bending_store_rest_angles);

// These keep to their own band.
ISA_DECLARE(BandStage, shell_pack_positions);
ISA_DECLARE(BandStage, shell_sum_external_dv);
ISA_DECLARE(BandStage, shell_integrate);
ISA_DECLARE(BandStage, shell_commit_displacements);
