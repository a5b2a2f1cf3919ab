#include "shell/gas.h"

#include "base/disjoint_sets.h"

static const double ATMOSPHERE = 101325; // Pa

// The limit on (frequency*substep)² of the cloth's bouncing on its air. A bag so flat that it would
// pass this acts as if a spare volume of air were joined to it.
static const double BOUNCE_LIMIT = 0.3;
static const double DAMPING = 1; // substeps ahead at which the volume is taken

typedef struct Chamber {
    double sense;                      // 1 if its triangles face out, or -1
    double start_volume, spare_volume; // m³
    double volume;                     // m³, now
    double growth;                     // m³ in this substep
    double pressure;                   // Pa, over the atmosphere's
} Chamber;

// Finds the volumes and their gradients from `pose`.
static void measure(const Gas *gas, const Cloth *cloth) {
    const Mesh *mesh = &cloth->def->mesh;
    for (int slot = 0; slot < cloth->slot_count; slot++)
        vec3_array_set(gas->gradients, slot, (Float3){0});
    for (int i = 0; i < gas->chamber_count; i++)
        gas->chambers[i].volume = 0;
    for (int i = 0; i < mesh->triangle_count; i++) {
        int slots[3];
        Vec3 at[3];
        for (int k = 0; k < 3; k++) {
            slots[k] = cloth->slot_of[mesh->triangles[i].corner[k]];
            at[k] = vec3_from(vec3_array_get(gas->pose, slots[k]));
        }
        Chamber *chamber = &gas->chambers[gas->chamber_of[slots[0]]];
        Vec3 share = vec3_scale(vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0])),
                                chamber->sense / 6);
        chamber->volume += vec3_dot(share, at[0]);
        for (int k = 0; k < 3; k++)
            vec3_array_add(gas->gradients, slots[k], float3_from(share));
    }
}

static void size_spare_volumes(const Gas *gas, const Cloth *cloth) {
    double dt = cloth->substep_seconds;
    for (int slot = 0; slot < cloth->slot_count; slot++) {
        if (gas->chamber_of[slot] < 0)
            continue;
        Float3 gradient = vec3_array_get(gas->gradients, slot);
        gas->chambers[gas->chamber_of[slot]].spare_volume +=
            (ATMOSPHERE + cloth->pressure) * float3_dot(gradient, gradient) * dt * dt /
            (BOUNCE_LIMIT * cloth->unit_mass * cloth->particles.mass[slot]);
    }
}

Gas gas_make(const Cloth *cloth, Arena *arena) {
    Mesh start = cloth_start_mesh(cloth->def);
    Gas gas = {.chamber_of = cloth_find_pieces(cloth, arena),
               .gradients = vec3_array_new(arena, cloth->slot_count),
               .pose = vec3_array_new(arena, cloth->slot_count)};
    gas.chamber_count = arena->failed ? 0 : sets_number(gas.chamber_of, cloth->slot_count);
    gas.chambers = ARENA_NEW(arena, Chamber, gas.chamber_count);
    if (arena->failed)
        return gas;
    for (int i = 0; i < start.vertex_count; i++) {
        if (cloth->slot_of[i] >= 0)
            vec3_array_set(gas.pose, cloth->slot_of[i],
                           float3_from(vec3_sub(vec3_from(start.positions[i]), cloth->origin)));
    }
    for (int i = 0; i < gas.chamber_count; i++)
        gas.chambers[i].sense = 1;
    measure(&gas, cloth);
    size_spare_volumes(&gas, cloth);
    for (Chamber *chamber = gas.chambers; chamber < gas.chambers + gas.chamber_count; chamber++) {
        chamber->sense = chamber->volume < 0 ? -1 : 1;
        chamber->start_volume = fabs(chamber->volume);
        chamber->spare_volume = fmax(chamber->spare_volume - chamber->start_volume, 1e-30);
    }
    return gas;
}

// Boyle's law. The volume counts as no less than half, which keeps the substep stable.
static double pressure_in(const Chamber *chamber, const Cloth *cloth) {
    double ratio = (chamber->volume + DAMPING * chamber->growth + chamber->spare_volume) /
                   (chamber->start_volume + chamber->spare_volume);
    return cloth->is_being_filled ? cloth->pressure
                                  : (ATMOSPHERE + cloth->pressure) / fmax(ratio, 0.5) - ATMOSPHERE;
}

// The volume is measured once in a tick, and follows the velocities in between.
void gas_push(const Gas *gas, const Cloth *cloth, int substep, Vec3Array displacement,
              const float *dt2_over_mass) {
    Particles particles = cloth->particles;
    bool is_due = substep % cloth->def->rates.substeps == 0;
    for (int slot = 0; is_due && slot < cloth->slot_count; slot++)
        vec3_array_set(gas->pose, slot,
                       float3_add(vec3_array_get(particles.position, slot),
                                  vec3_array_get(displacement, slot)));
    if (is_due)
        measure(gas, cloth);
    for (int i = 0; i < gas->chamber_count; i++)
        gas->chambers[i].growth = 0;
    for (int slot = 0; slot < cloth->slot_count; slot++) {
        if (gas->chamber_of[slot] >= 0)
            gas->chambers[gas->chamber_of[slot]].growth += float3_dot(
                vec3_array_get(gas->gradients, slot), vec3_array_get(particles.velocity, slot));
    }
    for (Chamber *chamber = gas->chambers; chamber < gas->chambers + gas->chamber_count;
         chamber++) {
        chamber->volume += is_due ? 0 : chamber->growth;
        chamber->pressure = pressure_in(chamber, cloth);
    }
    for (int slot = 0; slot < cloth->slot_count; slot++) {
        if (particles.is_dynamic[slot] > 0)
            vec3_array_add(particles.velocity, slot,
                           float3_scale(vec3_array_get(gas->gradients, slot),
                                        (float)gas->chambers[gas->chamber_of[slot]].pressure *
                                            dt2_over_mass[slot]));
    }
}
