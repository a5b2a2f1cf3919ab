#include "contact/surfaces.h"

// Pairs of edges are most of the work between thick layers, and vertices alone can keep those
// apart.
static const float DRAFT_EDGE_OFFSET = 0.002F; // m

static void run_stage(const Surfaces *surfaces, SurfaceStage *stage, const Worker *worker) {
    for (int i = 0; i < surfaces->mesh.cloth_count; i++)
        stage(surfaces, surfaces->cloths[i], cloth_partition(surfaces->cloths[i], worker));
    team_barrier(worker);
}

bool surfaces_build(Surfaces *surfaces, Cloth **cloths, int count, const Particles *store,
                    const ColliderSet *colliders, Arena *arena) {
    *surfaces = (Surfaces){.cloths = cloths,
                           .colliders = colliders,
                           .particles = *store,
                           .tick_seconds = cloths[0]->def->rates.tick_seconds};
    CollisionObject *objects = ARENA_NEW(arena, CollisionObject, count + colliders->count);
    if (!objects)
        return false;
    for (int i = 0; i < count; i++)
        objects[i] = (CollisionObject){
            .id = cloths[i]->index,
            .mesh = &cloths[i]->def->mesh,
            .slot_of = cloths[i]->slot_of,
            .point_count = cloths[i]->slot_count,
            .max_edge_offset = cloths[i]->def->is_draft ? DRAFT_EDGE_OFFSET : INFINITY,
            .friction = (float)cloths[i]->def->friction,
            .offset = (float)fmax(cloths[i]->def->thickness, MIN_OFFSET)};
    for (int i = 0; i < colliders->count; i++) {
        if (colliders->states[i].collider->shape != SHAPE_PLANE)
            objects[count++] = collision_object_of(colliders->states[i].collider, -1 - i);
    }
    if (!collision_mesh_init(&surfaces->mesh, objects, count, arena))
        return false;
    surfaces->inv_mass = ARENA_NEW(arena, float, surfaces->mesh.point_count);
    surfaces->predicted = vec3_array_new(arena, surfaces->mesh.point_count);
    surfaces->deviations = ARENA_NEW(arena, float, surfaces->mesh.point_count);
    if (arena->failed)
        return false;
    surfaces_pose(surfaces, 0);
    return collision_mesh_build(&surfaces->mesh, arena);
}

void surfaces_pose(Surfaces *surfaces, double time) {
    collision_mesh_pose(&surfaces->mesh, time);
    surfaces_read_positions(surfaces, isa_best(), &(Worker){.count = 1});
}

void surfaces_predict(Surfaces *surfaces, CollisionStep step, Isa isa, const Worker *worker) {
    if (worker->index == 0) {
        surfaces->step = step;
        for (int i = 0; i < surfaces->mesh.cloth_count; i++)
            surfaces->mesh.objects[i].is_still = surfaces->cloths[i]->is_asleep;
    }
    collision_mesh_advance(&surfaces->mesh, step.time, step.end_time, worker);
    run_stage(surfaces, ISA_PICK(surfaces_predict_slots, isa), worker);
}

void surfaces_read_positions(const Surfaces *surfaces, Isa isa, const Worker *worker) {
    run_stage(surfaces, ISA_PICK(surfaces_read_slots, isa), worker);
}

void surfaces_move_point(const Surfaces *surfaces, int point, Vec3 place) {
    Cloth *cloth = surfaces_cloth_of(surfaces, point);
    Float3 position = float3_from(vec3_sub(place, cloth->origin));
    Float4 end = float4_from(float3_add(position, float3_from(cloth->origin)));
    Float4 deviation = end - float4_from(vec3_array_get(surfaces->predicted, point));
    float substeps = (float)(surfaces->step.ticks * cloth->def->rates.substeps);
    vec3_array_set(surfaces->particles.position, point, position);
    vec3_array_add(surfaces->particles.velocity, point,
                   float3_of((end - surfaces->mesh.end[point]) / substeps));
    surfaces->mesh.end[point] = end;
    surfaces->deviations[point] = float4_dot(deviation, deviation);
    surfaces->mesh.objects[surfaces->mesh.point_objects[point]].is_still = cloth->is_asleep = false;
}
