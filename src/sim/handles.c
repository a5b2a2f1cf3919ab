// Pins that follow keyframes, or let go.
#include "sim/body.h"

static Vec3 place_of(const Body *body, const Rigid *pose, int vertex) {
    return vec3_sub(rigid_apply(pose, vec3_from(body->cloth->mesh.positions[vertex])),
                    body->origin);
}

// Fabric's pins travel through the round's substeps. A grid's round is one substep, in which its
// stages keep pins still, so they jump.
static void steer(Body *body, const Handle *handle, double until) {
    Rigid pose = track_at(&handle->track, until);
    State state = body->state;
    for (int i = 0; i < handle->count; i++) {
        int slot = body->slot_of[handle->vertices[i]];
        Vec3 target = place_of(body, &pose, handle->vertices[i]);
        if (body->cloth->is_fabric) {
            Vec3 now = vec3_add(vec3_from(field3_get(state.position, slot)),
                                vec3_from(field3_get(body->shell.offset, slot)));
            field3_set(
                state.motion, slot,
                float3_from(vec3_scale(vec3_sub(target, now), 1.0 / body->cloth->pace.substeps)));
        } else {
            field3_set(state.position, slot, float3_from(target));
        }
    }
}

// The pins leave with the speed that they had.
static void launch(Body *body, const Handle *handle, double time) {
    Rigid before = track_at(&handle->track, time - body->substep_seconds);
    Rigid now = track_at(&handle->track, time);
    for (int i = 0; i < handle->count; i++) {
        int vertex = handle->vertices[i];
        field3_set(
            body->state.motion, body->slot_of[vertex],
            float3_from(vec3_sub(place_of(body, &now, vertex), place_of(body, &before, vertex))));
    }
}

// Negative while it holds.
static double rounds_free(const Body *body, const Handle *handle, double time) {
    return round(time / body_round_seconds(body)) -
           round(handle->release / body_round_seconds(body));
}

void handles_let_go(Body *body, double time) {
    for (int i = 0; i < body->cloth->handle_count; i++) {
        const Handle *handle = &body->cloth->handles[i];
        float mobility = rounds_free(body, handle, time) < 0 ? 0 : 1;
        for (int k = 0; k < handle->count; k++)
            body->mobility[body->slot_of[handle->vertices[k]]] = mobility;
    }
}

void handles_update(Body *body, double time) {
    handles_let_go(body, time);
    for (int i = 0; i < body->cloth->handle_count; i++) {
        const Handle *handle = &body->cloth->handles[i];
        double rounds = rounds_free(body, handle, time);
        if (rounds < 0)
            steer(body, handle, time + body_round_seconds(body));
        else if (rounds == 0 && time > 0)
            launch(body, handle, time);
    }
}
