// The stages that act on each point of a spring grid by itself.
#include "sim/air_lanes.h"
#include "sim/touch_lanes.h"

static const float PLANE_GAP = (float)MIN_GAP; // m that points keep from a plane

// From the point before to the point after, along a row or a column; at an edge, from the point
// itself.
LANES_INLINE Floats3 tangent(const Body *body, int slot, int colour, int direction) {
    const Springs *springs = &body->springs;
    Field3 position = body->state.position;
    int after = slot + springs->lattice.ahead[colour][direction];
    int before = slot + springs->lattice.partner[colour][direction];
    Floats3 own = load3(position, slot);
    return sub3(
        choose3(positive(load(springs->rest[direction] + after)), load3(position, after), own),
        choose3(positive(load(springs->rest[direction] + slot)), load3(position, before), own));
}

void KERNEL(points_blow)(Body *body, int band) {
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&body->springs.lattice, band, colour);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 normal = cross3(tangent(body, slot, colour, 0), tangent(body, slot, colour, 1));
            store3(body->state.motion, slot,
                   add3(load3(body->state.motion, slot), air_push(body, slot, normal)));
        }
    }
}

// Verlet. The springs' pull is already in the motion, scaled up to survive the damping.
void KERNEL(points_move)(Body *body, int band) {
    State state = body->state;
    Floats3 fall = splat3(body->fall);
    Floats retention = splat(body->retention);
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&body->springs.lattice, band, colour);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 motion = mul_add3(fall, load3(state.motion, slot), retention);
            motion = scale3(motion, load(body->mobility + slot));
            store3(state.motion, slot, motion);
            store3(state.position, slot, add3(load3(state.position, slot), motion));
        }
    }
}

// Redoes this substep's move for points that ended `depth` below a surface: they go toward the
// surface instead, less friction, and leave it no faster than `escape_speed`.
LANES_INLINE void slide(State state, int slot, Mask touching, Floats3 normal, Floats depth,
                        float slip, float escape_speed) {
    Floats3 motion = load3(state.motion, slot);
    Floats lift = minimum(depth, maximum(escape_speed - dot3(motion, normal), splat(0)));
    Floats3 slid = choose3(touching, scale3(mul_add3(motion, normal, lift), splat(slip)), motion);
    store3(state.motion, slot, slid);
    store3(state.position, slot, add3(load3(state.position, slot), sub3(slid, motion)));
}

static void collide_sphere(const Body *body, State state, Range run, const Obstacle *sphere) {
    Float3 centre = sphere->point;
    float radius = sphere->radius;
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 outward = sub3(load3(state.position, slot), splat3(centre));
        Floats squared = dot3(outward, outward);
        Mask inside = less(squared, splat(radius * radius)) & is_free(body, slot);
        if (!any(inside))
            continue;
        Floats distance = length_from(squared);
        slide(state, slot, inside, scale3(outward, 1.0F / distance), radius - distance,
              sphere->friction, body->springs.escape_speed);
    }
}

LANES_INLINE Floats depth_in_gap(const Obstacle *plane, Floats3 normal, Floats3 position) {
    return PLANE_GAP - dot3(sub3(position, splat3(plane->point)), normal);
}

// Contact starts at the gap, not at the plane: cloth that fell through the gap and was lifted
// back would bounce for ever.
static void collide_plane(const Body *body, State state, Range run, const Obstacle *plane) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 normal = own_side(plane, slot);
        Floats depth = depth_in_gap(plane, normal, load3(state.position, slot));
        Mask touching = positive(depth) & is_free(body, slot);
        if (any(touching))
            slide(state, slot, touching, normal, depth, plane->friction, 0);
    }
}

void KERNEL(points_collide)(Body *body, int band) {
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&body->springs.lattice, band, colour);
        for (int i = 0; i < body->springs.obstacle_count; i++) {
            if (body->springs.obstacles[i].shape == COLLIDER_PLANE)
                collide_plane(body, body->state, run, &body->springs.obstacles[i]);
            else
                collide_sphere(body, body->state, run, &body->springs.obstacles[i]);
        }
    }
}

void KERNEL(points_touch)(Body *body, int band) {
    for (int colour = 0; colour < COLOURS && body->touches.obstacle_count > 0; colour++) {
        Range run = lattice_run(&body->springs.lattice, band, colour);
        KERNEL(touches_find)(body, run, true);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 motion = load3(body->state.motion, slot);
            shift(body->state, slot,
                  sub3(stop_at_touches(&body->touches, slot, motion, false), motion));
        }
    }
}

static void pull_tether(State state, Range run, Tether tether) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 span = sub3(load3(tether.anchor, slot), load3(state.position, slot));
        Floats squared = dot3(span, span);
        Floats reach = load(tether.reach + slot);
        Mask taut = less(reach * reach, squared);
        if (any(taut))
            shift(state, slot, scale3(span, only(taut, 1.0F - reach / square_root(squared))));
    }
}

// Lifts points out of a plane's gap. That stops them, but gives them no speed away from it.
LANES_INLINE void lift_off_plane(State state, int slot, Mask movable, const Obstacle *plane) {
    Floats3 position = load3(state.position, slot);
    Floats3 normal = own_side(plane, slot);
    Floats depth = depth_in_gap(plane, normal, position);
    Mask sunk = positive(depth) & movable;
    if (!any(sunk))
        return;
    Floats3 motion = load3(state.motion, slot);
    Floats braking = minimum(depth, maximum(-dot3(motion, normal), splat(0)));
    store3(state.position, slot, mul_add3(position, normal, only(sunk, depth)));
    store3(state.motion, slot, mul_add3(motion, normal, only(sunk, braking)));
}

// In a sharp wedge, lifting a point off one plane can push it through another. Such a point stays
// where it was `before` the substep.
LANES_INLINE void undo_if_wedged(State state, int slot, Mask movable, const Obstacle *plane,
                                 Floats3 before) {
    Floats3 position = load3(state.position, slot);
    Floats depth = depth_in_gap(plane, own_side(plane, slot), position);
    Mask wedged = less(splat(PLANE_GAP / 2), depth) & movable;
    if (!any(wedged))
        return;
    store3(state.position, slot, choose3(wedged, before, position));
    store3(state.motion, slot, choose3(wedged, splat3((Float3){0}), load3(state.motion, slot)));
}

static void keep_to_sides(const Body *body, State state, Range run) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Mask movable = is_free(body, slot);
        Floats3 before = sub3(load3(state.position, slot), load3(state.motion, slot));
        for (int i = 0; i < body->springs.plane_count; i++)
            lift_off_plane(state, slot, movable, &body->springs.obstacles[i]);
        for (int i = 0; i < body->springs.plane_count - 1; i++)
            undo_if_wedged(state, slot, movable, &body->springs.obstacles[i], before);
    }
}

// Has the last word: tethers hold, and no earlier stage leaves a point behind a plane.
void KERNEL(points_confine)(Body *body, int band) {
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&body->springs.lattice, band, colour);
        for (int i = 0; i < body->springs.tether_count; i++)
            pull_tether(body->state, run, body->springs.tethers[i]);
        if (body->springs.plane_count > 0)
            keep_to_sides(body, body->state, run);
        if (!all_finite(body->state.position, run))
            body->diverged = true;
    }
}
