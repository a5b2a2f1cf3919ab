// The stages that begin and end any shell's collision step.
#include "shell/shell_lanes.h"

void KERNEL(shell_find_planes)(Cloth *cloth, int band) {
    const Shell *shell = shell_of(cloth);
    KERNEL(collider_planes_find)(&shell->planes, cloth, shell_band(shell, band), false);
}

// Moves as much of each displacement into the position as that has digits for.
void KERNEL(shell_commit_displacements)(Cloth *cloth, int band) {
    const Shell *shell = shell_of(cloth);
    Range run = shell_band(shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 start = load3(cloth->particles.position, slot);
        Floats3 displacement = load3(shell->displacement, slot);
        Floats3 end = add3(start, displacement);
        store3(cloth->particles.position, slot, end);
        store3(shell->displacement, slot, sub3(displacement, sub3(end, start)));
    }
    if (!all_finite(cloth->particles.position, run))
        cloth->diverged = true;
}
