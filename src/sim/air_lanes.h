// What the air does to points.
#pragma once

#include "sim/field_lanes.h"

static const float PLATE_DRAG = 1.2F; // the coefficient of a flat plate across the flow
static const float SKIN_DRAG = 0.01F; // and of both its faces along the flow

// Parabolas that are close to a sine.
LANES_INLINE Floats wave(Floats cycles) {
    cycles = clamped(cycles, -1e9F, 1e9F);
    Floats x = cycles - floored(cycles) - 0.5F;
    return 16.0F * x * (0.5F - absolute(x));
}

// The speed gained in each substep of this round. The force along the normal is both lift and drag.
// The normal may have any length. Dividing by 1 + rate keeps the lightest cloth from overshooting
// the wind.
LANES_INLINE Floats3 air_push(const Body *body, int slot, Floats3 normal) {
    const Air *air = &body->air;
    Floats3 position = load3(body->state.position, slot);
    Floats3 flow = sub3(splat3(air->velocity), load3(body->state.motion, slot));
    for (const Gust *gust = air->gusts; gust < air->gusts + air->gust_count; gust++)
        flow = mul_add3(flow, splat3(gust->amplitude),
                        wave(dot3(position, splat3(gust->cycles)) + gust->phase));
    Floats speed = square_root(dot3(flow, flow));
    Floats across = air->drag * PLATE_DRAG * (speed + air->creep);
    Floats along = air->drag * SKIN_DRAG * speed;
    Floats3 push =
        mul_add3(scale3(flow, along), normal,
                 across * dot3(flow, normal) / maximum(dot3(normal, normal), splat(1e-30F)));
    return scale3(push, 1.0F / (1.0F + (float)body->cloth->pace.substeps * (across + along)));
}
