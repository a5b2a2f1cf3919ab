// The air's force on a vertex: quadratic drag on a flat plate, and skin friction along it.
#pragma once

#include "cloth/cloth_lanes.h"

static const float PLATE_DRAG = 1.2F; // the coefficient of a flat plate across the flow
static const float SKIN_DRAG = 0.01F; // and of both its faces along the flow

// Parabolas that are close to a sine.
LANES_INLINE Floats wave(Floats cycles) {
    cycles = clamped(cycles, -1e9F, 1e9F);
    Floats x = cycles - floored(cycles) - 0.5F;
    return 16.0F * x * (0.5F - absolute(x));
}

typedef struct {
    Floats3 dv;  // in a substep
    Floats rate; // the most of the flow's velocity that this is
} Drag;

// The force along the normal is both lift and drag, and the normal may have any length.
LANES_INLINE Drag drag_at(const Air *air, Floats3 position, Floats3 velocity, Floats3 normal) {
    Floats3 flow = sub3(splat3(air->velocity), velocity);
    for (const Gust *gust = air->gusts; gust < air->gusts + air->gust_count; gust++)
        flow = mul_add3(flow, splat3(gust->amplitude),
                        wave(dot3(position, splat3(gust->cycles)) + gust->phase));
    Floats speed = square_root(dot3(flow, flow));
    Floats across = air->drag * PLATE_DRAG * (speed + air->min_speed);
    Floats along = air->drag * SKIN_DRAG * speed;
    return (Drag){
        mul_add3(scale3(flow, along), normal,
                 across * dot3(flow, normal) / maximum(dot3(normal, normal), splat(1e-30F))),
        across + along};
}

// The dv for one substep. The division makes the drag implicit, which keeps the lightest cloth from
// overshooting the wind.
LANES_INLINE Floats3 aerodynamic_dv(const Cloth *cloth, int slot, Floats3 normal) {
    Drag drag = drag_at(&cloth->air, load3(cloth->particles.position, slot),
                        load3(cloth->particles.velocity, slot), normal);
    return scale3(drag.dv, 1.0F / (1.0F + drag.rate));
}
