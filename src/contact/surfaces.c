#include "contact/surfaces.h"

// Sets the cloths' `end` to where their particles will be after this many more substeps.
static void extrapolate(const Surfaces *surfaces, int substeps) {
    for (int i = 0; i < surfaces->mesh.cloth_count; i++) {
        const Cloth *cloth = surfaces->cloths[i];
        Particles particles = cloth->particles;
        Float4 origin = float4_from(float3_from(cloth->origin));
        Float4 *end = surfaces->mesh.end + cloth->first_particle;
        for (int slot = 0, count = cloth->slot_count; slot < count; slot++)
            end[slot] = float4_from(vec3_array_get(particles.position, slot)) + origin +
                        float4_from(vec3_array_get(particles.velocity, slot)) * (float)substeps;
    }
}

bool surfaces_build(Surfaces *surfaces, Cloth **cloths, int count, const Particles *store,
                    const ColliderSet *colliders, Arena *arena) {
    *surfaces = (Surfaces){.cloths = cloths,
                           .colliders = colliders,
                           .particles = *store,
                           .substeps = cloths[0]->def->substepping.substeps,
                           .substep_seconds = cloths[0]->substep_seconds};
    CollisionObject *objects = ARENA_NEW(arena, CollisionObject, count + colliders->count);
    if (!objects)
        return false;
    for (int i = 0; i < count; i++)
        objects[i] =
            (CollisionObject){.id = cloths[i]->index,
                              .mesh = &cloths[i]->def->mesh,
                              .slot_of = cloths[i]->slot_of,
                              .point_count = cloths[i]->slot_count,
                              .offset = (float)fmax(cloths[i]->def->thickness, MIN_OFFSET)};
    for (int i = 0; i < colliders->count; i++) {
        if (colliders->states[i].collider->shape != SHAPE_PLANE)
            objects[count++] = collision_object_of(colliders->states[i].collider, -1 - i);
    }
    if (!collision_mesh_init(&surfaces->mesh, objects, count, arena))
        return false;
    surfaces_read_positions(surfaces);
    surfaces->inv_mass = ARENA_NEW(arena, float, surfaces->mesh.point_count);
    return collision_mesh_build(&surfaces->mesh, arena);
}

void surfaces_predict(Surfaces *surfaces, double end_time) {
    collision_mesh_advance(&surfaces->mesh, end_time);
    extrapolate(surfaces, surfaces->substeps);
    // Pins may have let go since the last collision step.
    for (int i = 0; i < surfaces->mesh.cloth_count; i++) {
        const Cloth *cloth = surfaces->cloths[i];
        Particles particles = cloth->particles;
        float *inv_mass = surfaces->inv_mass + cloth->first_particle;
        float scale = (float)(1 / cloth->unit_mass);
        for (int slot = 0, count = cloth->slot_count; slot < count; slot++)
            inv_mass[slot] = particles.is_dynamic[slot] * scale /
                             (particles.mass[slot] > 1e-20F ? particles.mass[slot] : 1e-20F);
    }
}

void surfaces_read_positions(const Surfaces *surfaces) { extrapolate(surfaces, 0); }

void surfaces_move_point(const Surfaces *surfaces, int point, Vec3 place) {
    Vec3 origin = surfaces_cloth_of(surfaces, point)->origin;
    Float3 position = float3_from(vec3_sub(place, origin));
    Float4 end = float4_from(float3_add(position, float3_from(origin)));
    vec3_array_set(surfaces->particles.position, point, position);
    vec3_array_add(surfaces->particles.velocity, point,
                   float3_of((end - surfaces->mesh.end[point]) / (float)surfaces->substeps));
    surfaces->mesh.end[point] = end;
}
