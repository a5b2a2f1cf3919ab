#include "shell/shell_model.h"

#include "cloth/attachments.h"
#include "shell/shell.h"

static const double RELAXATION_SECONDS = 0.004; // of the viscoelastic term's running average
static const double PI_SQUARED = 9.8696;

static void fill_membrane(MembraneBlock *block, int column, const RestElement *element,
                          double scale, double bend) {
    for (int k = 0; k < 2; k++) {
        block->weft[k][column] = (float)element->weft[k + 1];
        block->warp[k][column] = (float)element->warp[k + 1];
    }
    block->area[column] = (float)(scale * element->area);
    // Euler's load for a strip as long as the triangle.
    block->buckling[column] =
        element->area > 0 ? (float)(PI_SQUARED * bend / (2 * element->area * scale)) : 0;
}

static float half_inverse(double area) { return area > 0 ? (float)(0.5 / area) : 0; }

static void fill_bending(BendingBlock *block, int column, const RestElement *element,
                         double scale) {
    for (int i = 0; i < 9; i++)
        block->hinges[hinge_index(i / 3, i % 3)][column] =
            (float)(scale * element->hinges[i / 3][i % 3]);
    for (int k = 0; k < 4; k++)
        block->scales[k][column] = half_inverse(k < 3 ? element->adjacent_areas[k] : element->area);
}

static void fill_band(Cloth *cloth, int band, const bool *clamped) {
    const ClothDef *def = cloth->def;
    Shell *shell = shell_of(cloth);
    for (int i = MAX_LANES * shell->bands[band].block; i < MAX_LANES * shell->bands[band + 1].block;
         i++) {
        MembraneBlock *membrane = &shell->membrane[i / MAX_LANES];
        BendingBlock *bending = &shell->bending[i / MAX_LANES];
        int column = i % MAX_LANES;
        int triangle = shell->triangles[i];
        RestElement element =
            triangle < 0 ? (RestElement){0} : rest_element_make(def, clamped, triangle);
        StiffnessScale scale = def->stiffness_scales[max_int(triangle, 0)];
        for (int k = 0; k < STENCIL; k++)
            bending->slots[k][column] =
                triangle < 0 ? shell->bands[band].slot : cloth->slot_of[element.vertex[k]];
        for (int k = 0; k < 3; k++)
            membrane->slots[k][column] = bending->slots[k][column];
        fill_membrane(membrane, column, &element, scale.membrane, def->fabric.bend);
        fill_bending(bending, column, &element, scale.bending);
    }
}

static void allocate(Shell *shell, int blocks, int slots, Arena *arena) {
    shell->membrane = ARENA_NEW(arena, MembraneBlock, blocks);
    shell->bending = ARENA_NEW(arena, BendingBlock, blocks);
    shell->dt2_over_mass = ARENA_NEW(arena, float, slots);
    shell->displacement = vec3_array_new(arena, slots);
    shell->filtered_membrane_dv = vec3_array_new(arena, slots);
    shell->external_dv = vec3_array_new(arena, slots);
    shell->starts = ARENA_NEW(arena, Float4, slots);
    shell->ends = ARENA_NEW(arena, Float4, slots);
    shell->damped_displacements = ARENA_NEW(arena, Float4, slots);
    shell->forces = ARENA_NEW(arena, Float4, slots);
    shell->normals = ARENA_NEW(arena, Float4, slots);
}

static bool add_colliders(Cloth *cloth, const ColliderSet *set, Arena *arena) {
    PosedCollider *colliders = ARENA_NEW(arena, PosedCollider, set->count);
    for (int i = 0; i < set->count && !arena->failed; i++)
        colliders[i] = posed_collider_make(&set->states[i], cloth, cloth->def->thickness,
                                           set->states[i].collider->friction, arena);
    return collider_planes_init(&shell_of(cloth)->planes, colliders, set->count, cloth, arena);
}

static bool build(Cloth *cloth, const Environment *environment, Arena *arena) {
    const Fabric *fabric = &cloth->def->fabric;
    Shell *shell = shell_of(cloth);
    double dt = cloth->substep_seconds;
    cloth->air = air_make(&environment->wind, fabric->density, dt, cloth->origin);
    shell->stretch[0] = (float)fabric->stretch[0];
    shell->stretch[1] = (float)fabric->stretch[1];
    shell->shear = (float)fabric->shear;
    shell->relaxation = (float)(dt / (dt + RELAXATION_SECONDS));
    allocate(shell, shell->bands[cloth->band_count].block, cloth->slot_count, arena);
    Arena scratch = {0};
    const bool *clamped = find_clamped_vertices(cloth->def, &scratch);
    bool ok = clamped && !arena->failed;
    for (int slot = 0; ok && slot < cloth->slot_count; slot++)
        shell->dt2_over_mass[slot] =
            cloth->particles.mass[slot] > 0
                ? (float)(dt * dt / (cloth->unit_mass * cloth->particles.mass[slot]))
                : 0;
    for (int band = 0; ok && band < cloth->band_count; band++) {
        fill_band(cloth, band, clamped);
        ISA_PICK(shell_pack_positions, isa_best())(cloth, band);
        ISA_PICK(bending_store_rest_angles, isa_best())(cloth, band);
    }
    arena_free(&scratch);
    return ok && add_colliders(cloth, environment->colliders, arena);
}

// A pin travels to its target through the collision step's substeps.
static void drive_to_target(Cloth *cloth, int slot, Vec3 target) {
    Vec3 now = vec3_add(vec3_from(vec3_array_get(cloth->particles.position, slot)),
                        vec3_from(vec3_array_get(shell_of(cloth)->displacement, slot)));
    vec3_array_set(
        cloth->particles.velocity, slot,
        float3_from(vec3_scale(vec3_sub(target, now), 1.0 / cloth->substeps_per_update)));
}

static void begin_collision_step(Cloth *cloth, double time, Isa isa, const Worker *worker) {
    const BandPass passes[] = {
        {ALL_BANDS, {BAND_STAGE(shell_pack_positions)}},
        {EVEN_BANDS, {BAND_STAGE(bending_add_forces), BAND_STAGE(membrane_store_yarns)}},
        {ODD_BANDS, {BAND_STAGE(bending_add_forces), BAND_STAGE(membrane_store_yarns)}},
        {ALL_BANDS, {BAND_STAGE(shell_sum_external_dv)}},
    };
    if (cloth->animated && worker->index == 0) {
        attachments_update(cloth, time, drive_to_target);
        collider_planes_update(&shell_of(cloth)->planes, cloth, time);
        air_update(&cloth->air, time);
    }
    if (cloth->animated)
        team_barrier(worker);
    schedule_run(cloth, passes, COUNT_OF(passes), 1, worker);
}

static void take_substeps(Cloth *cloth, int count, double time, Isa isa, const Worker *worker) {
    (void)time;
    const BandPass passes[] = {
        {EVEN_BANDS, {BAND_STAGE(membrane_add_forces)}},
        {ODD_BANDS, {BAND_STAGE(membrane_add_forces)}},
        {ALL_BANDS, {BAND_STAGE(shell_integrate)}},
    };
    schedule_run(cloth, passes, COUNT_OF(passes), count, worker);
}

static void end_collision_step(Cloth *cloth, Isa isa, const Worker *worker) {
    schedule_run(cloth, &(BandPass){ALL_BANDS, {BAND_STAGE(shell_commit_displacements)}}, 1, 1,
                 worker);
}

static void correct(Cloth *cloth, int slot, Float3 dv) {
    const Shell *shell = shell_of(cloth);
    dv = collider_planes_clip(&shell->planes, slot, dv);
    vec3_array_add(shell->displacement, slot, dv);
    vec3_array_add(cloth->particles.velocity, slot, dv);
    shell->damped_displacements[slot] += float4_from(dv) * (float)(1 + RAYLEIGH_BETA);
}

static double max_strain(const Cloth *cloth, Isa isa) {
    (void)isa;
    return cloth_max_edge_strain(cloth).strain;
}

static double tearing_strain(const Cloth *cloth) {
    (void)cloth;
    return 0.5;
}

static int list_state(const Cloth *cloth, StateArray *arrays) {
    arrays[0] = (StateArray){"REMA", shell_of(cloth)->displacement, 0};
    arrays[1] = (StateArray){"MEMB", shell_of(cloth)->filtered_membrane_dv, 2};
    return 2;
}

static void clear_caches(Cloth *cloth) {
    collider_planes_clear_caches(&shell_of(cloth)->planes, cloth);
}

const ClothModel SHELL_MODEL = {
    .size = sizeof(Shell),
    .hanging_stretch = 1,
    .plan = shell_plan,
    .lay_out = shell_lay_out,
    .build = build,
    .begin_collision_step = begin_collision_step,
    .take_substeps = take_substeps,
    .end_collision_step = end_collision_step,
    .correct = correct,
    .max_strain = max_strain,
    .tearing_strain = tearing_strain,
    .list_state = list_state,
    .clear_caches = clear_caches,

};
