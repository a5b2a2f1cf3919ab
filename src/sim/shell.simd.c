// The stages that act on each point of fabric by itself.
#include "base/lanes_float4.h"
#include "sim/air_lanes.h"
#include "sim/touch_lanes.h"

LANES_INLINE Range slots_of(const Shell *shell, int band) {
    return (Range){shell->bands[band].slot, shell->bands[band + 1].slot};
}

LANES_INLINE void store_probes(const Shell *shell, int slot, Floats3 offset, Floats3 motion) {
    store_float4s(shell->probes + slot, mul_add3(offset, motion, splat((float)SHELL_LEAD)));
}

// Lays the state out for the triangles to read.
void KERNEL(shell_publish)(Body *body, int band) {
    const Shell *shell = &body->shell;
    Range run = slots_of(shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 position = load3(body->state.position, slot);
        Floats3 motion = load3(body->state.motion, slot);
        store_float4s(shell->starts + slot, position);
        store_float4s(shell->ends + slot,
                      mul_add3(position, motion, splat((float)body->cloth->pace.substeps)));
        store_probes(shell, slot, load3(shell->offset, slot), motion);
    }
}

// Sums what holds for the whole round.
void KERNEL(shell_prepare)(Body *body, int band) {
    const Shell *shell = &body->shell;
    Range run = slots_of(shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 outer =
            add3(splat3(body->fall), air_push(body, slot, take_float4s(shell->normals + slot)));
        store3(shell->steady, slot,
               mul_add3(outer, take_float4s(shell->forces + slot), load(shell->gain + slot)));
    }
    KERNEL(touches_find)(body, run, false);
}

// Verlet. Pins keep the motion that they were given.
void KERNEL(shell_move)(Body *body, int band) {
    const Shell shell = body->shell;
    Field3 motions = body->state.motion;
    Range run = slots_of(&shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 pull = scale3(take_float4s(shell.forces + slot), load(shell.gain + slot));
        Floats3 settled = load3(shell.settled, slot);
        Floats3 change = sub3(pull, settled);
        store3(shell.settled, slot, mul_add3(settled, change, splat(shell.relaxation)));
        Floats3 gained =
            add3(mul_add3(pull, change, splat((float)SHELL_LOSS)), load3(shell.steady, slot));
        Floats3 motion = load3(motions, slot);
        motion =
            choose3(is_free(body, slot), mul_add3(gained, motion, splat(body->retention)), motion);
        motion = stop_at_touches(&body->touches, slot, motion, true);
        Floats3 offset = add3(load3(shell.offset, slot), motion);
        store3(motions, slot, motion);
        store3(shell.offset, slot, offset);
        store_probes(&shell, slot, offset, motion);
    }
}

// Moves as much of each offset into the position as that has digits for.
void KERNEL(shell_finish)(Body *body, int band) {
    const Shell *shell = &body->shell;
    Range run = slots_of(shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 start = load3(body->state.position, slot);
        Floats3 offset = load3(shell->offset, slot);
        Floats3 end = add3(start, offset);
        store3(body->state.position, slot, end);
        store3(shell->offset, slot, sub3(offset, sub3(end, start)));
    }
    if (!all_finite(body->state.position, run))
        body->diverged = true;
}
