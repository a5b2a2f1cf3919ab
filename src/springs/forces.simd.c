// The stages that act along springs.
#include "cloth/cloth_lanes.h"
#include "springs/springs.h"

static const float MAX_STRETCH = 1.1F; // times the rest length

// Adds each spring's force, by Hooke's law, to the velocities of both its ends.
void KERNEL(springs_add_forces)(Cloth *cloth, int band) {
    const Springs *springs = springs_of(cloth);
    Particles particles = cloth->particles;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs->lattice, band, colour);
        const int *partner = springs->lattice.partner[colour];
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 position = load3(particles.position, slot);
            Floats3 velocity = load3(particles.velocity, slot);
#pragma GCC unroll 6
            for (int k = 0; k < DIRECTIONS; k++) {
                if (!springs->enabled[k])
                    continue;
                int other = slot + partner[k];
                Floats rest = load(springs->rest[k] + slot);
                Floats3 span = sub3(load3(particles.position, other), position);
                Floats length = length_from(dot3(span, span));
                Floats3 pull = scale3(span, only(positive(rest), springs->dv_per_metre[k] *
                                                                     (length - rest) / length));
                velocity = add3(velocity, pull);
                store3(particles.velocity, other, sub3(load3(particles.velocity, other), pull));
            }
            store3(particles.velocity, slot, velocity);
        }
    }
}

static void limit_run(const Cloth *cloth, Particles particles, Range run, const float *rests,
                      int partner) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        int other = slot + partner;
        Floats longest = MAX_STRETCH * load(rests + slot);
        Floats3 span = sub3(load3(particles.position, other), load3(particles.position, slot));
        Floats squared = dot3(span, span);
        Mask too_long = positive(longest) & less(longest * longest, squared);
        if (!any(too_long))
            continue;
        Floats own_share = load(cloth->particles.is_dynamic + slot);
        Floats other_share = load(cloth->particles.is_dynamic + other);
        Floats length = square_root(squared);
        Floats shares = maximum(own_share + other_share, splat(1));
        Floats excess = only(too_long, (length - longest) / (length * shares));
        displace(particles, slot, scale3(span, excess * own_share));
        displace(particles, other, scale3(span, -excess * other_share));
    }
}

// Shortens each spring that is stretched too far, one after another.
void KERNEL(springs_limit_strain)(Cloth *cloth, int band) {
    const Springs *springs = springs_of(cloth);
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs->lattice, band, colour);
        for (int k = 0; k < DIRECTIONS; k++) {
            if (springs->enabled[k])
                limit_run(cloth, cloth->particles, run, springs->rest[k],
                          springs->lattice.partner[colour][k]);
        }
    }
}

float KERNEL(springs_max_strain)(const Cloth *cloth) {
    const Springs *springs = springs_of(cloth);
    Vec3Array position = cloth->particles.position;
    Floats stretch = splat(1);
    for (int band = 0; band < springs->lattice.band_count; band++) {
        for (int colour = 0; colour < COLOURS; colour++) {
            Range run = lattice_run(&springs->lattice, band, colour);
            for (int k = 0; k < DIRECTIONS; k++) {
                int partner = springs->lattice.partner[colour][k];
                for (int slot = run.begin; springs->enabled[k] && slot < run.end; slot += LANES) {
                    Floats rest = load(springs->rest[k] + slot);
                    Floats3 span = sub3(load3(position, slot + partner), load3(position, slot));
                    stretch = maximum(only(positive(rest), square_root(dot3(span, span)) / rest),
                                      stretch);
                }
            }
        }
    }
    return largest_lane(stretch) - 1;
}
