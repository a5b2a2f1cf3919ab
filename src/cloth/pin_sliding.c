#include "cloth/pin_sliding.h"

static const double MAX_STRETCH = 1.04; // of an edge between two pins
static const double RETURN_SECONDS = 0.2;

// A pin keeps most of the way that it has slid, so a few sweeps in each update are enough.
enum { SWEEPS = 32 };
static const double OVER_RELAXATION = 1.5;

// A pin keeps this many of the cloth's offsets from the mesh, or half its own if that is less.
static const double CLEARANCE = 4;

// One sweep of Gauss-Seidel over the edges. Returns whether any was too long.
static bool limit_stretch(const Cloth *cloth, const Attachment *attachment) {
    const Float3 *rest = cloth->def->mesh.positions;
    bool any = false;
    for (const Edge *edge = attachment->edges; edge < attachment->edges + attachment->edge_count;
         edge++) {
        Vec3 *a = &cloth->pin_targets[edge->end[0]].point;
        Vec3 *b = &cloth->pin_targets[edge->end[1]].point;
        Vec3 span = vec3_sub(*b, *a);
        Float3 placed = float3_sub(rest[attachment->vertices[edge->end[0]]],
                                   rest[attachment->vertices[edge->end[1]]]);
        double limit = MAX_STRETCH * MAX_STRETCH * float3_dot(placed, placed);
        if (vec3_dot(span, span) <= limit)
            continue;
        double share = OVER_RELAXATION / 2 * (1 - sqrt(limit / vec3_dot(span, span)));
        *a = vec3_mul_add(*a, span, share);
        *b = vec3_mul_add(*b, span, -share);
        any = true;
    }
    return any;
}

static Vec3 pin_position(const Cloth *cloth, const Attachment *attachment, int pin) {
    int slot = cloth->slot_of[attachment->vertices[pin]];
    return vec3_add(vec3_from(vec3_array_get(cloth->particles.position, slot)), cloth->origin);
}

// Gives each pin the plane of the nearest surface that it could come too near to.
static void find_planes(const Cloth *cloth, const Attachment *attachment,
                        const ColliderMotion *motion) {
    double travel = collider_deformation(motion);
    for (int i = 0; i < attachment->count; i++) {
        PinTarget *target = &cloth->pin_targets[i];
        Vec3 now = pin_position(cloth, attachment, i);
        double clearance = fmin(CLEARANCE * cloth->def->thickness,
                                vec3_length(attachment->bindings[i].offset) / 2);
        double reach =
            clearance + travel + vec3_distance(vec3_add(target->point, cloth->origin), now);
        SurfacePoint nearest;
        if (!collider_closest_point(motion, now, reach, &nearest) || nearest.distance < MIN_OFFSET)
            continue;
        Vec3 surface =
            vec3_add(vec3_sub(nearest.point, cloth->origin), collider_carry(motion, &nearest, now));
        target->normal = vec3_unit(vec3_sub(now, nearest.point));
        target->level = vec3_dot(surface, target->normal) + clearance;
    }
}

static void keep_clear(PinTarget *targets, int count) {
    for (PinTarget *target = targets; target < targets + count; target++) {
        double depth = target->level - vec3_dot(target->point, target->normal);
        if (depth > 0)
            target->point = vec3_mul_add(target->point, target->normal, depth);
    }
}

void pin_sliding_apply(const Cloth *cloth, const Attachment *attachment, double time) {
    double seconds = cloth_update_seconds(cloth);
    ColliderMotion motion =
        collider_motion(&cloth->colliders->states[attachment->collider], time, time + seconds);
    for (int i = 0; i < attachment->count; i++) {
        Vec3 *point = &cloth->pin_targets[i].point;
        Vec3 slid = vec3_sub(pin_position(cloth, attachment, i),
                             binding_follow(&attachment->bindings[i], &motion.start));
        *point = vec3_mul_add(*point, slid, RETURN_SECONDS / (RETURN_SECONDS + seconds));
    }
    if (meets_collider(cloth->def->meets, attachment->collider))
        find_planes(cloth, attachment, &motion);
    int sweeps = 0;
    do
        keep_clear(cloth->pin_targets, attachment->count);
    while (sweeps++ < SWEEPS && limit_stretch(cloth, attachment));
}
