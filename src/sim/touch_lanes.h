// Stops points at their touches.
#pragma once

#include "sim/field_lanes.h"

// A vector's worth of a TouchLayer.
typedef struct {
    Floats clearance;
    Floats3 normal, motion;
    Floats friction;
} Touching;

LANES_INLINE int touch_layer_count(const Touches *touches) {
    return min_int(TOUCH_LAYERS, touches->obstacle_count);
}

LANES_INLINE Touching load_touch(const TouchLayer *layer, int slot) {
    return (Touching){load(layer->clearance + slot), load3(layer->normal, slot),
                      load3(layer->motion, slot), load(layer->friction + slot)};
}

LANES_INLINE void store_touch(const TouchLayer *layer, int slot, Touching touch) {
    store(layer->clearance + slot, touch.clearance);
    store3(layer->normal, slot, touch.normal);
    store3(layer->motion, slot, touch.motion);
    store(layer->friction + slot, touch.friction);
}

LANES_INLINE Touching choose_touch(Mask mask, Touching a, Touching b) {
    return (Touching){choose(mask, a.clearance, b.clearance), choose3(mask, a.normal, b.normal),
                      choose3(mask, a.motion, b.motion), choose(mask, a.friction, b.friction)};
}

// The plane's normal, turned to the side that each point belongs on.
LANES_INLINE Floats3 own_side(const Obstacle *plane, int slot) {
    Mask in_front = equal_ints(load_ints(plane->sides + slot) & plane->side_bit, splat_int(0));
    return scale3(splat3(plane->axes[1]), choose(in_front, splat(1), splat(-1)));
}

LANES_INLINE Floats3 stop_at(const Touches *touches, Touching touch, Floats3 motion, bool coulomb) {
    Floats3 relative = sub3(motion, touch.motion);
    Floats rise = dot3(relative, touch.normal);
    Floats escape =
        clamped(-(touch.clearance + SLOP) * touches->recovery, 0, touches->escape_speed);
    Floats push = escape - maximum(touch.clearance, splat(0)) - rise;
    Mask pushed = positive(push);
    if (!any(pushed))
        return motion;
    Floats3 slide = mul_add3(relative, touch.normal, -rise);
    Floats kept =
        coulomb ? maximum(1.0F - touch.friction * push / length_from(dot3(slide, slide)), splat(0))
                : touch.friction;
    return choose3(pushed, mul_add3(mul_add3(touch.motion, slide, kept), touch.normal, rise + push),
                   motion);
}

// What is left of a substep's motion, which then counts against the clearances.
LANES_INLINE Floats3 stop_at_touches(const Touches *touches, int slot, Floats3 motion,
                                     bool coulomb) {
    int count = 0;
    while (count < touch_layer_count(touches) &&
           any(less(load(touches->layers[count].clearance + slot), splat(INFINITY))))
        count++;
    for (int k = count - 1; k >= 0; k--)
        motion = stop_at(touches, load_touch(&touches->layers[k], slot), motion, coulomb);
    for (int k = 0; k < count; k++) {
        Touching touch = load_touch(&touches->layers[k], slot);
        store(touches->layers[k].clearance + slot,
              touch.clearance + dot3(sub3(motion, touch.motion), touch.normal));
    }
    return motion;
}
