// The bending of a grid, by finite differences.
//
// Cloth hardly stretches, so the second derivatives of its positions are its curvatures. The energy
// of each square metre is bend/2 * (|x_uu|² + 2|x_uv|² + |x_vv|²).
#include "shell/grid_shell.h"
#include "shell/shell_lanes.h"

void KERNEL(grid_store_bending_pose)(Cloth *cloth, int band) {
    const GridShell *grid = grid_shell_of(cloth);
    Range run = shell_band(&grid->shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES)
        store3(grid->bending_pose, slot, bending_pose(&grid->shell, slot));
}

LANES_INLINE Floats3 side_from(const GridShell *grid, int slot, int stride) {
    return sub3(load3(grid->bending_pose, slot + stride), load3(grid->bending_pose, slot));
}

// The gradient of the energy at a point by its second difference. That difference is only the chord
// q of the angle that the yarn turns through, so the angle's square is taken as q² + q⁴/12.
LANES_INLINE Floats3 moment(const Yarns *yarns, int slot, Floats3 before, Floats3 after) {
    Floats3 turn = sub3(after, before);
    Floats chord_squared = dot3(turn, turn) * (1 / (yarns->length * yarns->length));
    return scale3(turn, yarns->bend * load(yarns->bend_weight + slot) *
                            (1.0F + minimum(chord_squared, splat(4)) * (1.0F / 6)));
}

typedef struct {
    Floats3 force;
    Floats3
        tangent; // from the point before to the point after, or at an edge from the point itself
} Bend;

LANES_INLINE Bend bend_along(const GridShell *grid, const Yarns *yarns, int slot) {
    int stride = yarns->stride;
    Floats3 sides[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        sides[k] = side_from(grid, slot + (k - 2) * stride, stride);
    Floats3 beside = add3(moment(yarns, slot - stride, sides[0], sides[1]),
                          moment(yarns, slot + stride, sides[2], sides[3]));
    return (Bend){sub3(scale3(moment(yarns, slot, sides[1], sides[2]), splat(2)), beside),
                  mul_add3(scale3(sides[1], load(yarns->weight + slot - stride)), sides[2],
                           load(yarns->weight + slot))};
}

// The mixed difference of a cell's corners, or zero where there is no cell.
LANES_INLINE Floats3 twist_of(const GridShell *grid, int cell) {
    return scale3(sub3(side_from(grid, cell + grid->warp.stride, 1), side_from(grid, cell, 1)),
                  load(grid->cell_weight + cell));
}

void KERNEL(grid_find_slow_dv)(Cloth *cloth, int band) {
    const GridShell *grid = grid_shell_of(cloth);
    Range run = shell_band(&grid->shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Bend weft = bend_along(grid, &grid->weft, slot);
        Bend warp = bend_along(grid, &grid->warp, slot);
        int above = slot - grid->warp.stride;
        Floats3 twists = sub3(add3(twist_of(grid, slot - 1), twist_of(grid, above)),
                              add3(twist_of(grid, slot), twist_of(grid, above - 1)));
        store_slow_dv(&grid->shell, slot,
                      mul_add3(add3(weft.force, warp.force), twists, splat(grid->twist)),
                      cross3(weft.tangent, warp.tangent));
    }
}
