// The stages that act on each point by itself.
#include "sim/field_lanes.h"

static const float PLANE_GAP = 1e-4F; // m that points keep from a plane

// Verlet. The springs' pull is already in the motion, scaled up to survive the damping.
void KERNEL(points_move)(Sim *sim, int band) {
    const Model *model = &sim->model;
    State state = sim->state;
    Floats3 fall = splat3(model->fall);
    Floats retention = splat(model->retention);
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&model->lattice, band, colour);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 motion = along3(fall, load3(state.motion, slot), retention);
            motion = scale3(motion, load(model->mobility + slot));
            store3(state.motion, slot, motion);
            store3(state.position, slot, add3(load3(state.position, slot), motion));
        }
    }
}

LANES_INLINE Mask is_free(const Model *model, int slot) {
    return positive(load(model->mobility + slot));
}

// Redoes this substep's move for points that ended `depth` below a surface: they go toward the
// surface instead, less friction, and leave it no faster than `escape_speed`.
LANES_INLINE void slide(State state, int slot, Mask touching, Floats3 normal, Floats depth,
                        float slip, float escape_speed) {
    Floats3 motion = load3(state.motion, slot);
    Floats lift = minimum(depth, maximum(escape_speed - dot3(motion, normal), splat(0)));
    Floats3 slid = choose3(touching, scale3(along3(motion, normal, lift), splat(slip)), motion);
    store3(state.motion, slot, slid);
    store3(state.position, slot, add3(load3(state.position, slot), sub3(slid, motion)));
}

static void collide_sphere(const Model *model, State state, Range run, Obstacle sphere) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 outward = sub3(load3(state.position, slot), splat3(sphere.point));
        Floats squared = dot3(outward, outward);
        Mask inside = less(squared, splat(sphere.radius * sphere.radius)) & is_free(model, slot);
        if (!any(inside))
            continue;
        Floats distance = length_from(squared);
        slide(state, slot, inside, scale3(outward, 1.0F / distance), sphere.radius - distance,
              sphere.slip, model->escape_speed);
    }
}

// The plane's normal, turned to the side that each point belongs on.
LANES_INLINE Floats3 own_side(const Obstacle *plane, int slot) {
    Mask in_front = equal_ints(load_ints(plane->sides + slot) & plane->side_bit, splat_int(0));
    return scale3(splat3(plane->normal), choose(in_front, splat(1), splat(-1)));
}

LANES_INLINE Floats depth_in_gap(const Obstacle *plane, Floats3 normal, Floats3 position) {
    return PLANE_GAP - dot3(sub3(position, splat3(plane->point)), normal);
}

// Contact starts at the gap, not at the plane: cloth that fell through the gap and was lifted
// back would bounce for ever.
static void collide_plane(const Model *model, State state, Range run, Obstacle plane) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 normal = own_side(&plane, slot);
        Floats depth = depth_in_gap(&plane, normal, load3(state.position, slot));
        Mask touching = positive(depth) & is_free(model, slot);
        if (any(touching))
            slide(state, slot, touching, normal, depth, plane.slip, 0);
    }
}

void KERNEL(points_collide)(Sim *sim, int band) {
    const Model *model = &sim->model;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&model->lattice, band, colour);
        for (int i = 0; i < model->obstacle_count; i++) {
            if (model->obstacles[i].shape == COLLIDER_PLANE)
                collide_plane(model, sim->state, run, model->obstacles[i]);
            else
                collide_sphere(model, sim->state, run, model->obstacles[i]);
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
    store3(state.position, slot, along3(position, normal, only(sunk, depth)));
    store3(state.motion, slot, along3(motion, normal, only(sunk, braking)));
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

static void keep_to_sides(const Model *model, State state, Range run) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Mask movable = is_free(model, slot);
        Floats3 before = sub3(load3(state.position, slot), load3(state.motion, slot));
        for (int i = 0; i < model->plane_count; i++)
            lift_off_plane(state, slot, movable, &model->obstacles[i]);
        for (int i = 0; i < model->plane_count - 1; i++)
            undo_if_wedged(state, slot, movable, &model->obstacles[i], before);
    }
}

static bool all_finite(Field3 position, Range run) {
    Floats zero = splat(0); // until it meets infinity or NaN
    for (int slot = run.begin; slot < run.end; slot += LANES)
        zero += dot3(load3(position, slot), splat3((Float3){0}));
    return mask_bits(less(zero, splat(1))) == ALL_LANES;
}

// Has the last word: tethers hold, and no earlier stage leaves a point behind a plane.
void KERNEL(points_confine)(Sim *sim, int band) {
    const Model *model = &sim->model;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&model->lattice, band, colour);
        for (int i = 0; i < model->tether_count; i++)
            pull_tether(sim->state, run, model->tethers[i]);
        if (model->plane_count > 0)
            keep_to_sides(model, sim->state, run);
        if (!all_finite(sim->state.position, run))
            sim->diverged = true;
    }
}
