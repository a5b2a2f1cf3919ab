// Finds each point's touches.
#include "sim/touch_lanes.h"

// Covers the rounding of a mesh's `room`.
static const float ROOM_FRACTION = 0.98F;

typedef struct {
    int slot;
    Floats3 position;
    Floats reach; // m; negative for a point that cannot move
} Seeker;

// Bounds the round's move, with room to spare.
LANES_INLINE Floats travel(const Body *body, Floats speed) {
    return 2.0F * (float)body->cloth->pace.substeps * speed;
}

LANES_INLINE Floats3 from_axes(const Float3 axes[3], Floats3 a) {
    return mul_add3(mul_add3(scale3(splat3(axes[0]), a.x), splat3(axes[1]), a.y), splat3(axes[2]),
                    a.z);
}

// The height over a box, and the way out in the box's own axes.
LANES_INLINE Floats box_height(Float3 half_extents, Floats3 at, Floats3 *normal) {
    Floats3 beyond =
        sub3((Floats3){absolute(at.x), absolute(at.y), absolute(at.z)}, splat3(half_extents));
    Floats3 away = maximum3(beyond, splat3((Float3){0}));
    Floats distance = length_from(dot3(away, away));
    Floats max = maximum(beyond.x, maximum(beyond.y, beyond.z));
    Floats3 face =
        choose3(less(beyond.y, max),
                choose3(less(beyond.x, max), splat3((Float3){0, 0, 1}), splat3((Float3){1, 0, 0})),
                splat3((Float3){0, 1, 0}));
    Mask outside = less(splat(1e-12F), max);
    away = choose3(outside, scale3(away, 1.0F / distance), face);
    *normal = (Floats3){with_sign_of(away.x, at.x), with_sign_of(away.y, at.y),
                        with_sign_of(away.z, at.z)};
    return choose(outside, distance, max);
}

LANES_INLINE Touching touch_shape(const Body *body, const Obstacle *obstacle,
                                  const Seeker *seeker) {
    Floats3 offset = sub3(seeker->position, splat3(obstacle->point));
    Floats3 at = {dot3(offset, splat3(obstacle->axes[0])), dot3(offset, splat3(obstacle->axes[1])),
                  dot3(offset, splat3(obstacle->axes[2]))};
    Touching touch = {.motion = add3(splat3(obstacle->motion), from_axes(obstacle->spin, at))};
    if (obstacle->shape == COLLIDER_PLANE) {
        touch.normal = own_side(obstacle, seeker->slot);
        touch.clearance = dot3(offset, touch.normal) - obstacle->gap;
    } else {
        touch.clearance = box_height(obstacle->half_extents, at, &touch.normal) -
                          (obstacle->radius + obstacle->gap);
        touch.normal = from_axes(obstacle->axes, touch.normal);
    }
    Floats reach =
        seeker->reach + travel(body, maximum(dot3(touch.motion, touch.normal), splat(0)));
    touch.clearance = choose(less(touch.clearance, reach), touch.clearance, splat(INFINITY));
    return touch;
}

static Touching touch_mesh(const Body *body, const Obstacle *obstacle, const Seeker *seeker) {
    const MeshObstacle *mesh = obstacle->mesh;
    int slot = seeker->slot;
    Floats reach = seeker->reach + 2 * (float)mesh->stride;
    Floats3 moved = sub3(seeker->position, load3(mesh->seen_at, slot));
    unsigned unsure = mask_bits(less(ROOM_FRACTION * load(mesh->room + slot),
                                     reach + obstacle->gap + square_root(dot3(moved, moved))));
    Touching touch = {.clearance = splat(INFINITY)};
    for (; unsure; unsure &= unsure - 1) {
        int lane = __builtin_ctz(unsure);
        Touch found = mesh_obstacle_touch(obstacle, body, slot + lane,
                                          lane_of3(seeker->position, lane), lane_of(reach, lane));
        Mask own = equal_ints(lane_numbers(), splat_int(lane));
        touch = choose_touch(own,
                             (Touching){splat(found.clearance), splat3(found.normal),
                                        splat3(found.motion), splat(0)},
                             touch);
    }
    store(mesh->room + slot, load(mesh->room + slot) - (float)mesh->stride);
    return touch;
}

// Keeps the layers in the order of their ranks, lowest first.
LANES_INLINE void insert(const Touches *touches, int slot, Floats *ranks, Touching touch,
                         Floats rank) {
    for (int k = 0; k < touch_layer_count(touches); k++) {
        Mask ahead = less(rank, ranks[k]);
        if (!any(ahead))
            continue;
        Touching held = load_touch(&touches->layers[k], slot);
        Floats held_rank = ranks[k];
        store_touch(&touches->layers[k], slot, choose_touch(ahead, touch, held));
        ranks[k] = choose(ahead, rank, held_rank);
        touch = choose_touch(ahead, held, touch);
        rank = choose(ahead, held_rank, rank);
    }
}

void KERNEL(touches_find)(Body *body, Range slots, bool moved) {
    const Touches *touches = &body->touches;
    for (int slot = slots.begin; slot < slots.end; slot += LANES) {
        Floats3 motion = load3(body->state.motion, slot);
        Floats3 position = load3(body->state.position, slot);
        Seeker seeker = {slot, moved ? sub3(position, motion) : position,
                         choose(is_free(body, slot),
                                touches->margin + travel(body, square_root(dot3(motion, motion))),
                                splat(-INFINITY))};
        Floats ranks[TOUCH_LAYERS];
        for (int k = 0; k < touch_layer_count(touches); k++) {
            ranks[k] = splat(INFINITY);
            store(touches->layers[k].clearance + slot, ranks[k]);
        }
        for (int i = 0; i < touches->obstacle_count; i++) {
            const Obstacle *obstacle = &touches->obstacles[i];
            Touching touch = obstacle->mesh ? touch_mesh(body, obstacle, &seeker)
                                            : touch_shape(body, obstacle, &seeker);
            touch.friction = splat(obstacle->friction);
            // A plane outranks all else by a metre, so that nothing presses cloth through the
            // floor.
            insert(touches, slot, ranks, touch,
                   touch.clearance - (obstacle->shape == COLLIDER_PLANE ? 1.0F : 0.0F));
        }
    }
}
