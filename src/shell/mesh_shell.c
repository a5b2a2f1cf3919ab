#include "shell/mesh_shell.h"

#include "shell/shell_model.h"

static void fill_membrane(MembraneBlock *block, int column, const RestElement *element,
                          double scale, const Fabric *fabric) {
    for (int k = 0; k < 2; k++) {
        block->weft[k][column] = (float)element->weft[k + 1];
        block->warp[k][column] = (float)element->warp[k + 1];
    }
    block->area[column] = (float)(scale * element->area);
    block->buckling[column] =
        element->area > 0 ? (float)(shell_buckling_load(fabric, 2 * element->area) / scale) : 0;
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
    MeshShell *mesh = mesh_shell_of(cloth);
    for (int i = MAX_LANES * mesh->band_blocks[band]; i < MAX_LANES * mesh->band_blocks[band + 1];
         i++) {
        MembraneBlock *membrane = &mesh->membrane[i / MAX_LANES];
        BendingBlock *bending = &mesh->bending[i / MAX_LANES];
        int column = i % MAX_LANES;
        int triangle = mesh->triangles[i];
        RestElement element =
            triangle < 0 ? (RestElement){0} : rest_element_make(def, clamped, triangle);
        StiffnessScale scale = def->stiffness_scales[max_int(triangle, 0)];
        for (int k = 0; k < STENCIL; k++)
            bending->slots[k][column] =
                triangle < 0 ? mesh->shell.band_slots[band] : cloth->slot_of[element.vertex[k]];
        for (int k = 0; k < 3; k++)
            membrane->slots[k][column] = bending->slots[k][column];
        fill_membrane(membrane, column, &element, scale.membrane, &def->fabric);
        fill_bending(bending, column, &element, scale.bending);
    }
}

static bool build(Cloth *cloth, const Environment *environment, Arena *arena) {
    const Fabric *fabric = &cloth->def->fabric;
    MeshShell *mesh = mesh_shell_of(cloth);
    mesh->stretch[0] = (float)fabric->stretch[0];
    mesh->stretch[1] = (float)fabric->stretch[1];
    mesh->shear = (float)fabric->shear;
    mesh->membrane = ARENA_NEW(arena, MembraneBlock, mesh->band_blocks[cloth->band_count]);
    mesh->bending = ARENA_NEW(arena, BendingBlock, mesh->band_blocks[cloth->band_count]);
    mesh->pose = ARENA_NEW(arena, Float4, cloth->slot_count);
    mesh->damped_displacements = ARENA_NEW(arena, Float4, cloth->slot_count);
    mesh->forces = ARENA_NEW(arena, Float4, cloth->slot_count);
    mesh->normals = ARENA_NEW(arena, Float4, cloth->slot_count);
    Arena scratch = {0};
    const bool *clamped = shell_find_clamped_vertices(cloth->def, &scratch);
    bool ok = clamped && shell_build(cloth, environment, arena);
    for (int band = 0; ok && band < cloth->band_count; band++) {
        fill_band(cloth, band, clamped);
        ISA_PICK(mesh_pack_positions, isa_best())(cloth, band);
        ISA_PICK(mesh_store_rest_angles, isa_best())(cloth, band);
    }
    arena_free(&scratch);
    return ok;
}

static void begin_collision_step(Cloth *cloth, CollisionStep step, Isa isa, const Worker *worker) {
    const BandPass passes[] = {
        {ALL_BANDS, {BAND_STAGE(mesh_pack_positions), BAND_STAGE(shell_find_planes)}},
        {ALL_BANDS, {BAND_STAGE(mesh_store_yarns)}},
    };
    shell_pose(cloth, step, worker);
    schedule_run(cloth, passes, COUNT_OF(passes), 1, worker);
}

static void take_substeps(Cloth *cloth, CollisionStep step, Range substeps, Isa isa,
                          const Worker *worker) {
    (void)step;
    const BandPass bending[] = {
        {ALL_BANDS, {BAND_STAGE(mesh_store_bending_pose)}},
        {EVEN_BANDS, {BAND_STAGE(mesh_add_bending_forces)}},
        {ODD_BANDS, {BAND_STAGE(mesh_add_bending_forces)}},
        {ALL_BANDS, {BAND_STAGE(mesh_find_slow_dv)}},
    };
    const BandPass substep[] = {
        {EVEN_BANDS, {BAND_STAGE(mesh_add_membrane_forces)}},
        {ODD_BANDS, {BAND_STAGE(mesh_add_membrane_forces)}},
        {ALL_BANDS, {BAND_STAGE(mesh_integrate)}},
    };
    if (substeps.begin % shell_of(cloth)->bending_substeps == 0)
        schedule_run(cloth, bending, COUNT_OF(bending), 1, worker);
    schedule_run(cloth, substep, COUNT_OF(substep), substeps.end - substeps.begin, worker);
}

const ClothModel MESH_SHELL_MODEL = {
    .size = sizeof(MeshShell),
    .hanging_stretch = 1,
    .plan = mesh_shell_plan,
    .lay_out = mesh_shell_lay_out,
    .build = build,
    .begin_collision_step = begin_collision_step,
    .take_substeps = take_substeps,
    .end_collision_step = shell_end_collision_step,
    .max_strain = shell_max_strain,
    .tearing_strain = shell_tearing_strain,
    .list_state = shell_list_state,
    .clear_caches = shell_clear_caches,
};
