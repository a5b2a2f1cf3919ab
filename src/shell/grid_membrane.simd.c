// The membrane of a grid, and its substeps. grid_shell.h describes the element.
#include "shell/grid_shell.h"
#include "shell/shell_lanes.h"

void KERNEL(grid_store_damped_displacements)(Cloth *cloth, int band) {
    const GridShell *grid = grid_shell_of(cloth);
    Range run = shell_band(&grid->shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES)
        store3(grid->damped_displacement, slot,
               damped_displacement(load3(grid->shell.displacement, slot),
                                   load3(cloth->particles.velocity, slot)));
}

// Positions and displacements are subtracted apart, so that the displacements keep their digits.
LANES_INLINE Floats3 span(const GridShell *grid, int from, int to) {
    Vec3Array position = grid->shell.cloth.particles.position;
    return add3(sub3(load3(position, to), load3(position, from)),
                sub3(load3(grid->damped_displacement, to), load3(grid->damped_displacement, from)));
}

// A vector of cells, on its way through three stages. Together those make one long chain of
// latency, so each is a short loop of its own, whose turns the CPU can overlap.
typedef struct {
    Floats3 top, left, falling; // the sides and the diagonal from the top left corner
    // The squared lengths of those, and of the other diagonal. The second stage replaces each with
    // its tension over its length.
    Floats along_top, along_left, along_falling, along_rising;
} Cells;

enum { BATCH = 16 }; // vectors

LANES_INLINE void measure(Cells *cells, const GridShell *grid, int slot) {
    Floats3 top = cells->top = span(grid, slot, slot + 1);
    Floats3 left = cells->left = span(grid, slot, slot + grid->warp.stride);
    Floats3 falling = cells->falling = span(grid, slot, slot + grid->warp.stride + 1);
    cells->along_top = dot3(top, top);
    cells->along_left = dot3(left, left);
    cells->along_falling = dot3(falling, falling);
    cells->along_rising = dot3(sub3(top, left), sub3(top, left));
}

LANES_INLINE Floats yarn_pull(const Yarns *yarns, int slot, Floats squared) {
    Floats length = square_root(squared);
    Floats per_length = yarns->stiffness * load(yarns->weight + slot) /
                        maximum(length, splat(SHORTEST_YARN * yarns->length));
    Floats extension = length - yarns->length;
    Floats taut = minimum(extension, 0.5F * (extension + YIELD * yarns->length));
    Floats slack =
        clamped(extension + SLACK * yarns->length, -yarns->crumpling, 0) - yarns->buckling;
    return per_length * maximum(taut, slack);
}

// Shear makes one diagonal longer than the other. Their contrast is the difference of their squares
// over the sum, which is proportional to the cosine between the yarns.
LANES_INLINE void find_pulls(Cells *cells, const GridShell *grid, int slot) {
    Floats falling = cells->along_falling;
    Floats rising = cells->along_rising;
    Floats per_sum = 1.0F / maximum(falling + rising, splat(grid->weft.length * grid->warp.length));
    Floats stress =
        4 * grid->shear * load(grid->cell_weight + slot) * per_sum * ((falling - rising) * per_sum);
    Floats crush = grid->crush * load(grid->cell_weight + slot) *
                   minimum(falling + rising - grid->least_diagonals, splat(0));
    cells->along_top = yarn_pull(&grid->weft, slot, cells->along_top);
    cells->along_left = yarn_pull(&grid->warp, slot, cells->along_left);
    cells->along_falling = stress * (rising * per_sum) + crush;
    cells->along_rising = stress * (falling * per_sum) - crush;
}

LANES_INLINE Floats3 shift_in3(Floats3 before, Floats3 a) {
    return (Floats3){shift_in(before.x, a.x), shift_in(before.y, a.y), shift_in(before.z, a.z)};
}

// A cell's right corners are the next slot's left ones, so each vector hands their forces on to the
// next.
typedef struct {
    Floats3 top, bottom; // the second is negated
} RightForces;

LANES_INLINE RightForces right_forces(const Cells *cells) {
    return (RightForces){sub3(scale3(sub3(cells->top, cells->left), cells->along_rising),
                              scale3(cells->top, cells->along_top)),
                         scale3(cells->falling, cells->along_falling)};
}

LANES_INLINE RightForces store_forces(const Cells *cells, const GridShell *grid, int slot,
                                      RightForces before) {
    RightForces own = right_forces(cells);
    Floats3 weft = scale3(cells->top, cells->along_top);
    Floats3 warp = scale3(cells->left, cells->along_left);
    Floats3 rising = scale3(sub3(cells->top, cells->left), cells->along_rising);
    store3(grid->top_force, slot,
           add3(add3(add3(weft, warp), own.bottom), shift_in3(before.top, own.top)));
    store3(grid->bottom_reaction, slot,
           add3(add3(warp, rising), shift_in3(before.bottom, own.bottom)));
    return own;
}

void KERNEL(grid_find_membrane_forces)(Cloth *cloth, int band) {
    const GridShell grid = *grid_shell_of(cloth);
    Range run = shell_band(&grid.shell, band);
    Cells cells[BATCH];
    measure(cells, &grid, run.begin - LANES);
    find_pulls(cells, &grid, run.begin - LANES);
    RightForces before = right_forces(cells);
    for (int first = run.begin; first < run.end; first += BATCH * LANES) {
        int count = min_int(BATCH, (run.end - first) / LANES);
        for (int i = 0; i < count; i++)
            measure(&cells[i], &grid, first + i * LANES);
        for (int i = 0; i < count; i++)
            find_pulls(&cells[i], &grid, first + i * LANES);
        for (int i = 0; i < count; i++)
            before = store_forces(&cells[i], &grid, first + i * LANES, before);
    }
}

void KERNEL(grid_integrate)(Cloth *cloth, int band) {
    const GridShell *grid = grid_shell_of(cloth);
    Range run = shell_band(&grid->shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 force = sub3(load3(grid->top_force, slot),
                             load3(grid->bottom_reaction, slot - grid->warp.stride));
        store3(grid->damped_displacement, slot, integrate(&grid->shell, slot, force));
    }
}
