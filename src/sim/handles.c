// Pins that follow keyframes, or let go.
#include "sim/body.h"

static Vec3 place_of(const Body *body, const Transform *pose, int vertex) {
    return vec3_sub(transform_point(pose, vec3_from(body->cloth->mesh.positions[vertex])),
                    body->origin);
}

// Fabric's pins travel through the round's substeps. A grid's round is one substep, in which its
// stages keep pins still, so they jump.
static void steer(Body *body, const Attachment *attachment, double until) {
    Transform pose = track_at(&attachment->track, until);
    State state = body->state;
    for (int i = 0; i < attachment->count; i++) {
        int slot = body->slot_of[attachment->vertices[i]];
        Vec3 target = place_of(body, &pose, attachment->vertices[i]);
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
static void launch(Body *body, const Attachment *attachment, double time) {
    Transform before = track_at(&attachment->track, time - body->substep_seconds);
    Transform now = track_at(&attachment->track, time);
    for (int i = 0; i < attachment->count; i++) {
        int vertex = attachment->vertices[i];
        field3_set(
            body->state.motion, body->slot_of[vertex],
            float3_from(vec3_sub(place_of(body, &now, vertex), place_of(body, &before, vertex))));
    }
}

// Negative while it holds.
static double rounds_free(const Body *body, const Attachment *attachment, double time) {
    return round(time / body_round_seconds(body)) -
           round(attachment->release / body_round_seconds(body));
}

void handles_let_go(Body *body, double time) {
    for (int i = 0; i < body->cloth->attachment_count; i++) {
        const Attachment *attachment = &body->cloth->attachments[i];
        float mobility = rounds_free(body, attachment, time) < 0 ? 0 : 1;
        for (int k = 0; k < attachment->count; k++)
            body->mobility[body->slot_of[attachment->vertices[k]]] = mobility;
    }
}

void handles_update(Body *body, double time) {
    handles_let_go(body, time);
    for (int i = 0; i < body->cloth->attachment_count; i++) {
        const Attachment *attachment = &body->cloth->attachments[i];
        double rounds = rounds_free(body, attachment, time);
        if (rounds < 0)
            steer(body, attachment, time + body_round_seconds(body));
        else if (rounds == 0 && time > 0)
            launch(body, attachment, time);
    }
}
