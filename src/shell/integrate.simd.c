// The stages that act on each vertex of a shell by itself.
#include "base/lanes_float4.h"
#include "cloth/aerodynamics_lanes.h"
#include "contact/collider_planes_lanes.h"
#include "shell/shell.h"

LANES_INLINE Range slots_of(const Shell *shell, int band) {
    return (Range){shell->bands[band].slot, shell->bands[band + 1].slot};
}

LANES_INLINE void store_damped_displacements(const Shell *shell, int slot, Floats3 displacement,
                                             Floats3 velocity) {
    store_float4s(shell->damped_displacements + slot,
                  mul_add3(displacement, velocity, splat((float)RAYLEIGH_BETA)));
}

// Lays the state out for the triangles to read.
void KERNEL(shell_pack_positions)(Cloth *cloth, int band) {
    const Shell *shell = shell_of(cloth);
    Range run = slots_of(shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 position = load3(cloth->particles.position, slot);
        Floats3 velocity = load3(cloth->particles.velocity, slot);
        store_float4s(shell->starts + slot, position);
        store_float4s(shell->ends + slot,
                      mul_add3(position, velocity, splat((float)cloth->substeps_per_update)));
        store_damped_displacements(shell, slot, load3(shell->displacement, slot), velocity);
    }
}

// Sums the dv that holds for the whole collision step, and finds the collider planes.
void KERNEL(shell_sum_external_dv)(Cloth *cloth, int band) {
    const Shell *shell = shell_of(cloth);
    Range run = slots_of(shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 dv = add3(splat3(cloth->gravity_dv),
                          aerodynamic_dv(cloth, slot, take_float4s(shell->normals + slot)));
        store3(shell->external_dv, slot,
               mul_add3(dv, take_float4s(shell->forces + slot), load(shell->dt2_over_mass + slot)));
    }
    KERNEL(collider_planes_find)(&shell->planes, cloth, run, false);
}

// Verlet integration, with contact and friction at the collider planes. Pins keep their velocity.
void KERNEL(shell_integrate)(Cloth *cloth, int band) {
    const Shell *shell = shell_of(cloth);
    Vec3Array velocities = cloth->particles.velocity;
    Range run = slots_of(shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 membrane_dv =
            scale3(take_float4s(shell->forces + slot), load(shell->dt2_over_mass + slot));
        Floats3 filtered_membrane_dv = load3(shell->filtered_membrane_dv, slot);
        Floats3 change = sub3(membrane_dv, filtered_membrane_dv);
        store3(shell->filtered_membrane_dv, slot,
               mul_add3(filtered_membrane_dv, change, splat(shell->relaxation)));
        Floats3 dv = add3(mul_add3(membrane_dv, change, splat((float)VISCOELASTIC_RATIO)),
                          load3(shell->external_dv, slot));
        Floats3 velocity = load3(velocities, slot);
        velocity = choose3(is_dynamic_lanes(cloth, slot),
                           mul_add3(dv, velocity, splat(cloth->damping_factor)), velocity);
        velocity = collider_planes_solve(&shell->planes, slot, velocity, FRICTION_COULOMB);
        Floats3 displacement = add3(load3(shell->displacement, slot), velocity);
        store3(velocities, slot, velocity);
        store3(shell->displacement, slot, displacement);
        store_damped_displacements(shell, slot, displacement, velocity);
    }
}

// Moves as much of each displacement into the position as that has digits for.
void KERNEL(shell_commit_displacements)(Cloth *cloth, int band) {
    const Shell *shell = shell_of(cloth);
    Range run = slots_of(shell, band);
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
