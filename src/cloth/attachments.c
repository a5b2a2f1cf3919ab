#include "cloth/attachments.h"

static Vec3 target_of(const Cloth *cloth, const Transform *motion, int vertex) {
    return vec3_sub(transform_point(motion, vec3_from(cloth->def->mesh.positions[vertex])),
                    cloth->origin);
}

// The pins leave with the velocity that they had.
static void set_release_velocity(Cloth *cloth, const Attachment *attachment, double time) {
    Transform before = track_at(&attachment->track, time - cloth->substep_seconds);
    Transform now = track_at(&attachment->track, time);
    for (int i = 0; i < attachment->count; i++) {
        int vertex = attachment->vertices[i];
        vec3_array_set(cloth->particles.velocity, cloth->slot_of[vertex],
                       float3_from(vec3_sub(target_of(cloth, &now, vertex),
                                            target_of(cloth, &before, vertex))));
    }
}

// The count is negative while the attachment holds. It lets go at the nearest start of an update.
static double updates_since_release(const Cloth *cloth, const Attachment *attachment, double time) {
    double substeps =
        round(time / cloth->substep_seconds) - round(attachment->release / cloth->substep_seconds);
    return floor(substeps / cloth->substeps_per_update + 0.5);
}

void attachments_mark_held(Cloth *cloth, double time) {
    for (int i = 0; i < cloth->def->attachment_count; i++) {
        const Attachment *attachment = &cloth->def->attachments[i];
        float is_dynamic = updates_since_release(cloth, attachment, time) < 0 ? 0 : 1;
        for (int k = 0; k < attachment->count; k++)
            cloth->particles.is_dynamic[cloth->slot_of[attachment->vertices[k]]] = is_dynamic;
    }
}

void attachments_update(Cloth *cloth, double time, DriveToTarget *drive) {
    attachments_mark_held(cloth, time);
    for (int i = 0; i < cloth->def->attachment_count; i++) {
        const Attachment *attachment = &cloth->def->attachments[i];
        double updates = updates_since_release(cloth, attachment, time);
        if (updates == 0 && time > 0)
            set_release_velocity(cloth, attachment, time);
        if (updates >= 0)
            continue;
        Transform motion = track_at(&attachment->track, time + cloth_update_seconds(cloth));
        for (int k = 0; k < attachment->count; k++)
            drive(cloth, cloth->slot_of[attachment->vertices[k]],
                  target_of(cloth, &motion, attachment->vertices[k]));
    }
    for (int i = 0; i < cloth->traps.count; i++) {
        const Trap *trap = &cloth->traps.items[i];
        cloth->particles.is_dynamic[trap->particle.slot] = 0;
        drive(cloth, trap->particle.slot,
              vec3_mul_add(trap->from, trap->velocity,
                           time + cloth_update_seconds(cloth) - trap->time));
    }
}
