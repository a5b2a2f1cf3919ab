#include "cloth/sewing_forces.h"

static const float DAMPING = 0.5F; // substeps ahead at which a spring is measured

static Float3 difference(Vec3Array array, const int32_t slots[2]) {
    return float3_sub(vec3_array_get(array, slots[1]), vec3_array_get(array, slots[0]));
}

static void pull_together(StitchSpring *spring, const SewingForces *forces, Particles particles,
                          Vec3Array displacement) {
    const int32_t *slots = spring->slots;
    Float3 span =
        float3_add(difference(particles.position, slots), difference(displacement, slots));
    float distance = sqrtf(float3_dot(span, span));
    float length = spring->take_up < 0 ? distance : spring->length - spring->take_up;
    spring->length = (float)clamp(length, distance - forces->max_lead, distance);
    float lead = distance - (float)clamp(spring->length, forces->shortest, INFINITY);
    if (lead <= 0)
        return;
    Float3 along = float3_scale(span, 1 / distance);
    float rate = float3_dot(difference(particles.velocity, slots), along);
    float closing = spring->pull * (lead + DAMPING * rate) /
                    (particles.mass[slots[0]] + particles.mass[slots[1]]);
    for (int k = 0; k < 2; k++)
        vec3_array_add(
            particles.velocity, slots[k],
            float3_scale(along, (k ? -closing : closing) * particles.mass[slots[1 - k]]));
}

static void hold_up(Support support, Float3 up, Particles particles, Vec3Array displacement) {
    Float3 place = float3_add(vec3_array_get(particles.position, support.slot),
                              vec3_array_get(displacement, support.slot));
    float depth = support.level - float3_dot(place, up) -
                  DAMPING * float3_dot(vec3_array_get(particles.velocity, support.slot), up);
    if (depth > 0)
        vec3_array_add(particles.velocity, support.slot, float3_scale(up, MAX_SEWING_PULL * depth));
}

void sewing_forces_add(const SewingForces *forces, Particles particles, Vec3Array displacement) {
    for (int i = 0; i < forces->spring_count; i++)
        pull_together(&forces->springs[i], forces, particles, displacement);
    for (int i = 0; i < forces->support_count; i++)
        hold_up(forces->supports[i], forces->up, particles, displacement);
    for (int i = 0; i < forces->tug_count; i++)
        vec3_array_add(particles.velocity, forces->tugs[i].slot, forces->tugs[i].dv);
}
