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

// In a substep, drag adds `along` times the flow, and `across` times the flow's part along the
// normal. The second is both lift and drag.
typedef struct {
    Floats3 flow;
    Floats along, across;
} Drag;

LANES_INLINE Drag drag_at(const Cloth *cloth, int slot) {
    const Air *air = &cloth->air;
    Floats3 position = load3(cloth->particles.position, slot);
    Floats3 flow = sub3(splat3(air->velocity), load3(cloth->particles.velocity, slot));
    for (const Gust *gust = air->gusts; gust < air->gusts + air->gust_count; gust++)
        flow = mul_add3(flow, splat3(gust->amplitude),
                        wave(dot3(position, splat3(gust->cycles)) + gust->phase));
    Floats speed = square_root(dot3(flow, flow));
    return (Drag){flow, air->drag * SKIN_DRAG * speed,
                  air->drag * PLATE_DRAG * (speed + air->min_speed)};
}

// The normal may have any length.
LANES_INLINE Floats3 drag_dv(Drag drag, Floats3 normal) {
    return mul_add3(scale3(drag.flow, drag.along), normal,
                    drag.across * dot3(drag.flow, normal) /
                        maximum(dot3(normal, normal), splat(1e-30F)));
}

// The dv for one substep. The division makes the drag implicit, which keeps the lightest cloth from
// overshooting the wind.
LANES_INLINE Floats3 aerodynamic_dv(const Cloth *cloth, int slot, Floats3 normal) {
    Drag drag = drag_at(cloth, slot);
    return scale3(drag_dv(drag, normal), 1.0F / (1.0F + (drag.across + drag.along)));
}
