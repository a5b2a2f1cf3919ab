// Moves the points of a spring grid: the air, gravity, damping and Verlet integration.
#include "cloth/aerodynamics_lanes.h"
#include "springs/springs.h"

// From the point before to the point after, along a row or a column; at an edge, from the point
// itself.
LANES_INLINE Floats3 tangent(const Cloth *cloth, int slot, int colour, int direction) {
    const Springs *springs = springs_of(cloth);
    Vec3Array position = cloth->particles.position;
    int after = slot + springs->lattice.ahead[colour][direction];
    int before = slot + springs->lattice.partner[colour][direction];
    Floats3 own = load3(position, slot);
    return sub3(
        choose3(positive(load(springs->rest[direction] + after)), load3(position, after), own),
        choose3(positive(load(springs->rest[direction] + slot)), load3(position, before), own));
}

void KERNEL(springs_apply_aerodynamics)(Cloth *cloth, int band) {
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs_of(cloth)->lattice, band, colour);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 normal =
                cross3(tangent(cloth, slot, colour, 0), tangent(cloth, slot, colour, 1));
            store3(
                cloth->particles.velocity, slot,
                add3(load3(cloth->particles.velocity, slot), aerodynamic_dv(cloth, slot, normal)));
        }
    }
}

// The springs' dv is already in the velocity, scaled up so that the damping leaves all of it.
void KERNEL(springs_integrate)(Cloth *cloth, int band) {
    Particles particles = cloth->particles;
    Floats3 gravity_dv = splat3(cloth->gravity_dv);
    Floats damping_factor = splat(cloth->damping_factor);
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs_of(cloth)->lattice, band, colour);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 velocity =
                mul_add3(gravity_dv, load3(particles.velocity, slot), damping_factor);
            velocity = scale3(velocity, load(cloth->particles.is_dynamic + slot));
            store3(particles.velocity, slot, velocity);
            store3(particles.position, slot, add3(load3(particles.position, slot), velocity));
        }
    }
}
