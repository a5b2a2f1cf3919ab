#include "sim/schedule.h"

static const double RELAXATION_SECONDS = 0.004; // for SHELL_LOSS to fade
static const double PI_SQUARED = 9.8696;

static void fill_membrane(MembraneBlock *block, int column, const Element *element, double firmness,
                          double bend) {
    for (int k = 0; k < 2; k++) {
        block->weft[k][column] = (float)element->weft[k + 1];
        block->warp[k][column] = (float)element->warp[k + 1];
    }
    block->area[column] = (float)(firmness * element->area);
    // Euler's load for a strip as long as the triangle.
    block->buckling[column] =
        element->area > 0 ? (float)(PI_SQUARED * bend / (2 * element->area * firmness)) : 0;
}

static float half_inverse(double area) { return area > 0 ? (float)(0.5 / area) : 0; }

static void fill_bending(BendingBlock *block, int column, const Element *element, double firmness) {
    for (int i = 0; i < 9; i++)
        block->hinges[hinge_index(i / 3, i % 3)][column] =
            (float)(firmness * element->hinges[i / 3][i % 3]);
    for (int k = 0; k < 4; k++)
        block->scales[k][column] = half_inverse(k < 3 ? element->flap_areas[k] : element->area);
}

static void fill_band(Body *body, int band, const bool *clamped) {
    const ClothDef *cloth = body->cloth;
    Shell *shell = &body->shell;
    for (int i = MAX_LANES * shell->bands[band].block; i < MAX_LANES * shell->bands[band + 1].block;
         i++) {
        MembraneBlock *membrane = &shell->membrane[i / MAX_LANES];
        BendingBlock *bending = &shell->bending[i / MAX_LANES];
        int column = i % MAX_LANES;
        int triangle = shell->triangles[i];
        Element element = triangle < 0 ? (Element){0} : element_make(cloth, clamped, triangle);
        Firmness firmness = cloth->pace.firmness[max_int(triangle, 0)];
        for (int k = 0; k < STENCIL; k++)
            bending->slots[k][column] =
                triangle < 0 ? shell->bands[band].slot : body->slot_of[element.vertex[k]];
        for (int k = 0; k < 3; k++)
            membrane->slots[k][column] = bending->slots[k][column];
        fill_membrane(membrane, column, &element, firmness.membrane, cloth->fabric.bend);
        fill_bending(bending, column, &element, firmness.bending);
    }
}

static void allocate(Shell *shell, int blocks, int slots, Arena *arena) {
    shell->membrane = ARENA_NEW(arena, MembraneBlock, blocks);
    shell->bending = ARENA_NEW(arena, BendingBlock, blocks);
    shell->gain = ARENA_NEW(arena, float, slots);
    shell->offset = field3_new(arena, slots);
    shell->settled = field3_new(arena, slots);
    shell->steady = field3_new(arena, slots);
    shell->starts = ARENA_NEW(arena, Float4, slots);
    shell->ends = ARENA_NEW(arena, Float4, slots);
    shell->probes = ARENA_NEW(arena, Float4, slots);
    shell->forces = ARENA_NEW(arena, Float4, slots);
    shell->normals = ARENA_NEW(arena, Float4, slots);
}

bool shell_build(Body *body, Arena *arena) {
    const Fabric *fabric = &body->cloth->fabric;
    Shell *shell = &body->shell;
    double dt = body->substep_seconds;
    shell->stretch[0] = (float)fabric->stretch[0];
    shell->stretch[1] = (float)fabric->stretch[1];
    shell->shear = (float)fabric->shear;
    shell->relaxation = (float)(dt / (dt + RELAXATION_SECONDS));
    allocate(shell, shell->bands[body->band_count].block, body->slot_count, arena);
    Arena scratch = {0};
    const bool *clamped = element_find_clamped(body->cloth, &scratch);
    bool ok = clamped && !arena->failed;
    for (int slot = 0; ok && slot < body->slot_count; slot++)
        shell->gain[slot] =
            body->mass[slot] > 0 ? (float)(dt * dt / (body->unit_mass * body->mass[slot])) : 0;
    for (int band = 0; ok && band < body->band_count; band++) {
        fill_band(body, band, clamped);
        ISA_PICK(shell_publish, isa_best())(body, band);
        ISA_PICK(bending_take_rest_angles, isa_best())(body, band);
    }
    arena_free(&scratch);
    return ok;
}

void shell_open_round(Body *body, double time, Isa isa, const Worker *worker) {
    const BandPass passes[] = {
        {ALL_BANDS, {STAGE(shell_publish)}},
        {EVEN_BANDS, {STAGE(bending_push), STAGE(membrane_begin)}},
        {ODD_BANDS, {STAGE(bending_push), STAGE(membrane_begin)}},
        {ALL_BANDS, {STAGE(shell_prepare)}},
    };
    body_begin_round(body, time, worker);
    schedule_run(body, passes, COUNT_OF(passes), 1, worker);
}

void shell_take_substeps(Body *body, int count, Isa isa, const Worker *worker) {
    const BandPass passes[] = {
        {EVEN_BANDS, {STAGE(membrane_pull)}},
        {ODD_BANDS, {STAGE(membrane_pull)}},
        {ALL_BANDS, {STAGE(shell_move)}},
    };
    schedule_run(body, passes, COUNT_OF(passes), count, worker);
}

void shell_close_round(Body *body, Isa isa, const Worker *worker) {
    schedule_run(body, &(BandPass){ALL_BANDS, {STAGE(shell_finish)}}, 1, 1, worker);
}
