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

// The force on a yarn's first end.
LANES_INLINE Floats3 yarn_force(const Yarns *yarns, int slot, Floats3 side) {
    Floats length = square_root(dot3(side, side));
    Floats extension = length - yarns->length;
    Floats taut = minimum(extension, 0.5F * (extension + YIELD * yarns->length));
    Floats slack = minimum(extension + SLACK * yarns->length, splat(0)) - yarns->buckling;
    return scale3(side, yarns->stiffness * load(yarns->weight + slot) * maximum(taut, slack) /
                            maximum(length, splat(SHORTEST_YARN * yarns->length)));
}

typedef struct {
    Floats3 top_left, top_right, bottom_left, bottom_right;
} CornerForces;

// Shear makes one diagonal longer than the other. Their contrast is the difference of their squares
// over the sum, which is proportional to the cosine between the yarns.
LANES_INLINE CornerForces cell_forces(const GridShell *grid, int slot) {
    Floats3 top = span(grid, slot, slot + 1);
    Floats3 left = span(grid, slot, slot + grid->warp.stride);
    Floats3 falling = span(grid, slot, slot + grid->warp.stride + 1);
    Floats3 rising = sub3(top, left);
    Floats falling_squared = dot3(falling, falling);
    Floats rising_squared = dot3(rising, rising);
    Floats per_sum = 1.0F / maximum(falling_squared + rising_squared,
                                    splat(grid->weft.length * grid->warp.length));
    Floats stress = 4 * grid->shear * load(grid->cell_weight + slot) * per_sum *
                    ((falling_squared - rising_squared) * per_sum);
    falling = scale3(falling, stress * (rising_squared * per_sum));
    rising = scale3(rising, stress * (falling_squared * per_sum));
    Floats3 weft = yarn_force(&grid->weft, slot, top);
    Floats3 warp = yarn_force(&grid->warp, slot, left);
    return (CornerForces){add3(add3(weft, warp), falling), sub3(rising, weft),
                          scale3(add3(warp, rising), splat(-1)), scale3(falling, splat(-1))};
}

LANES_INLINE Floats3 shift_in3(Floats3 before, Floats3 a) {
    return (Floats3){shift_in(before.x, a.x), shift_in(before.y, a.y), shift_in(before.z, a.z)};
}

// A cell's right corners are the next slot's left ones, so each vector hands them on to the next.
void KERNEL(grid_find_membrane_forces)(Cloth *cloth, int band) {
    const GridShell grid = *grid_shell_of(cloth);
    Range run = shell_band(&grid.shell, band);
    CornerForces before = cell_forces(&grid, run.begin - LANES);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        CornerForces own = cell_forces(&grid, slot);
        store3(grid.top_force, slot,
               add3(own.top_left, shift_in3(before.top_right, own.top_right)));
        store3(grid.bottom_force, slot,
               add3(own.bottom_left, shift_in3(before.bottom_right, own.bottom_right)));
        before = own;
    }
}

void KERNEL(grid_integrate)(Cloth *cloth, int band) {
    const GridShell *grid = grid_shell_of(cloth);
    Range run = shell_band(&grid->shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 force =
            add3(load3(grid->top_force, slot), load3(grid->bottom_force, slot - grid->warp.stride));
        store3(grid->damped_displacement, slot, integrate(&grid->shell, slot, force));
    }
}
