// The stages that act along springs.
#include "sim/field_lanes.h"

static const float MAX_STRETCH = 1.1F; // times the rest length

// Adds each spring's pull to the motion of both its ends.
void KERNEL(springs_pull)(Body *body, int band) {
    State state = body->state;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&body->springs.lattice, band, colour);
        const int *partner = body->springs.lattice.partner[colour];
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 position = load3(state.position, slot);
            Floats3 motion = load3(state.motion, slot);
#pragma GCC unroll 6
            for (int k = 0; k < DIRECTIONS; k++) {
                if (!body->springs.enabled[k])
                    continue;
                int other = slot + partner[k];
                Floats rest = load(body->springs.rest[k] + slot);
                Floats3 span = sub3(load3(state.position, other), position);
                Floats length = length_from(dot3(span, span));
                Floats3 pull = scale3(
                    span, only(positive(rest), body->springs.pull[k] * (length - rest) / length));
                motion = add3(motion, pull);
                store3(state.motion, other, sub3(load3(state.motion, other), pull));
            }
            store3(state.motion, slot, motion);
        }
    }
}

static void limit_run(const Body *body, State state, Range run, const float *rests, int partner) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        int other = slot + partner;
        Floats longest = MAX_STRETCH * load(rests + slot);
        Floats3 span = sub3(load3(state.position, other), load3(state.position, slot));
        Floats squared = dot3(span, span);
        Mask too_long = positive(longest) & less(longest * longest, squared);
        if (!any(too_long))
            continue;
        Floats own_fraction = load(body->mobility + slot);
        Floats other_fraction = load(body->mobility + other);
        Floats length = square_root(squared);
        Floats fractions = maximum(own_fraction + other_fraction, splat(1));
        Floats excess = only(too_long, (length - longest) / (length * fractions));
        shift(state, slot, scale3(span, excess * own_fraction));
        shift(state, other, scale3(span, -excess * other_fraction));
    }
}

// Shortens each spring that is stretched too far, one after another.
void KERNEL(springs_limit)(Body *body, int band) {
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&body->springs.lattice, band, colour);
        for (int k = 0; k < DIRECTIONS; k++) {
            if (body->springs.enabled[k])
                limit_run(body, body->state, run, body->springs.rest[k],
                          body->springs.lattice.partner[colour][k]);
        }
    }
}

float KERNEL(springs_max_strain)(const Body *body) {
    Field3 position = body->state.position;
    Floats stretch = splat(1);
    for (int band = 0; band < body->springs.lattice.band_count; band++) {
        for (int colour = 0; colour < COLOURS; colour++) {
            Range run = lattice_run(&body->springs.lattice, band, colour);
            for (int k = 0; k < DIRECTIONS; k++) {
                int partner = body->springs.lattice.partner[colour][k];
                for (int slot = run.begin; body->springs.enabled[k] && slot < run.end;
                     slot += LANES) {
                    Floats rest = load(body->springs.rest[k] + slot);
                    Floats3 span = sub3(load3(position, slot + partner), load3(position, slot));
                    stretch = maximum(only(positive(rest), square_root(dot3(span, span)) / rest),
                                      stretch);
                }
            }
        }
    }
    return largest_lane(stretch) - 1;
}
