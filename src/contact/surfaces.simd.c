// Copies particles into the collision mesh.
#include "contact/surfaces.h"
#include "base/lanes_float4.h"
#include "cloth/cloth_lanes.h"

LANES_INLINE Floats3 world_position(const Cloth *cloth, int slot) {
    return add3(load3(cloth->particles.position, slot), splat3(float3_from(cloth->origin)));
}

void KERNEL(surfaces_predict_slots)(const Surfaces *surfaces, int object, Range slots) {
    const Cloth *cloth = surfaces->cloths[object];
    int first_point = surfaces->mesh.objects[object].first_point;
    Particles particles = cloth->particles;
    Floats substeps = splat((float)(surfaces->step.ticks * cloth->def->rates.substeps));
    float per_unit_mass = (float)(1 / cloth->unit_mass);
    for (int slot = slots.begin; slot < slots.end; slot += LANES) {
        int point = first_point + slot;
        Floats3 start = world_position(cloth, slot);
        Floats3 end = mul_add3(start, load3(particles.velocity, slot), substeps);
        store_float4s(surfaces->mesh.start + point, start);
        store_float4s(surfaces->mesh.end + point, end);
        store3(surfaces->predicted, point, end);
        // Pins may have let go since the last collision step.
        store(surfaces->inv_mass + point, load(particles.is_dynamic + slot) * per_unit_mass /
                                              maximum(load(particles.mass + slot), splat(1e-20F)));
    }
}

void KERNEL(surfaces_read_slots)(const Surfaces *surfaces, int object, Range slots) {
    const Cloth *cloth = surfaces->cloths[object];
    int first_point = surfaces->mesh.objects[object].first_point;
    for (int slot = slots.begin; slot < slots.end; slot += LANES) {
        int point = first_point + slot;
        Floats3 end = world_position(cloth, slot);
        Floats3 deviation = sub3(end, load3(surfaces->predicted, point));
        store_float4s(surfaces->mesh.end + point, end);
        store(surfaces->deviations + point, dot3(deviation, deviation));
    }
}
