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
            Vec3 now = vec3_add(vec3_from(field_get(state.position, slot)),
                                vec3_from(field_get(body->shell.offset, slot)));
            field_set(
                state.motion, slot,
                float3_from(vec3_scale(vec3_sub(target, now), 1.0 / body->cloth->pace.substeps)));
        } else {
            field_set(state.position, slot, float3_from(target));
        }
    }
}

// The pins leave with the speed that they had.
static void launch(Body *body, const Handle *handle, double time) {
    Rigid before = track_at(&handle->track, time - body->substep_seconds);
    Rigid now = track_at(&handle->track, time);
    for (int i = 0; i < handle->count; i++) {
        int vertex = handle->vertices[i];
        field_set(
            body->state.motion, body->slot_of[vertex],
            float3_from(vec3_sub(place_of(body, &now, vertex), place_of(body, &before, vertex))));
    }
}

void handles_update(Body *body, double time) {
    double round_seconds = body_round_seconds(body);
    for (int i = 0; i < body->cloth->handle_count; i++) {
        const Handle *handle = &body->cloth->handles[i];
        double rounds_free = round(time / round_seconds) - round(handle->release / round_seconds);
        for (int k = 0; k < handle->count; k++)
            body->mobility[body->slot_of[handle->vertices[k]]] = rounds_free < 0 ? 0 : 1;
        if (rounds_free < 0)
            steer(body, handle, time + round_seconds);
        else if (rounds_free == 0 && time > 0)
            launch(body, handle, time);
    }
}
