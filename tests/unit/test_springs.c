#include "unit.h"

#include "base/maths.h"
#include "mesh/shapes.h"
#include "reference.h"
#include "sim/internal.h"
#include "sim/sim.h"

#include <string.h>

static Arena arena;
static Report report;

static int free_arena(__attribute__((unused)) void **state) {
    arena_free(&arena);
    return 0;
}

static ClothDef cloth; // of the latest sheet

// A level sheet at this height, with the stock material and self collision off.
static SimDef sheet(int columns, int rows, float height) {
    cloth = (ClothDef){.model = &SPRINGS_MODEL,
                       .grid = {columns, rows, 1, 1, .density = 150, .stiffness = 5000,
                                .enabled = {true, true, true}},
                       .damping = 0.2,
                       .thickness = 0.0095};
    Mesh *mesh = &cloth.mesh;
    assert_true(shape_grid(mesh, &arena, columns, rows));
    for (int i = 0; i < mesh->vertex_count; i++)
        mesh->positions[i] = (Float3){mesh->uvs[i].u, height, mesh->uvs[i].v};
    return (SimDef){.cloths = &cloth,
                    .cloth_count = 1,
                    .gravity = {0, -9.8, 0},
                    .timing = {1.0 / 2700, 45, false}};
}

static Sim *start(const SimDef *spec) {
    SPRINGS_MODEL.plan(&cloth, spec->timing, &arena);
    return sim_create(spec);
}

static Float3 *simulate(const SimDef *spec, int steps, ExecContext exec) {
    Sim *sim = start(spec);
    assert_true(sim_advance(sim, steps, &exec, &report));
    Float3 *positions = ARENA_NEW(&arena, Float3, cloth.mesh.vertex_count);
    sim_positions(sim, positions);
    sim_destroy(sim);
    return positions;
}

// Metres between the two versions, at the point where they differ most.
static double gap_to_reference(const SimDef *spec, int steps) {
    const Float3 *ours = simulate(spec, steps, (ExecContext){.isa = isa_best(), .threads = 1});
    const Vec3 *reference = reference_simulate(spec, steps, cloth.rates.substeps, &arena);
    double gap = 0;
    for (int i = 0; i < cloth.mesh.vertex_count; i++)
        gap = fmax(gap, vec3_distance(vec3_from(ours[i]), reference[i]));
    return gap;
}

TEST(each_kind_of_spring_follows_the_reference) {
    for (int kinds = 0; kinds < 8; kinds++) {
        const int32_t pins[] = {0, 3 * (9 + kinds) + 8};
        SimDef spec = sheet(9 + kinds, 11, 1); // every padding of the stride
        cloth.grid.density = 5;                // too light to reach the strain limit
        cloth.pins = pins;
        cloth.pin_count = 2;
        for (int kind = 0; kind < SPRING_KINDS; kind++)
            cloth.grid.enabled[kind] = kinds >> kind & 1;
        assert_near(gap_to_reference(&spec, 200), 0, 1e-5);
    }
}

TEST(substeps_follow_the_reference) {
    static const int32_t pins[] = {0, 11};
    SimDef spec = sheet(12, 12, 1);
    cloth.grid.stiffness = 2e7;
    cloth.damping = 1;
    cloth.pins = pins;
    cloth.pin_count = 2;
    assert_true(SPRINGS_MODEL.plan(&cloth, spec.timing, &arena) > 4);
    assert_near(gap_to_reference(&spec, 400), 0, 2e-4);
}

// The limit pass visits springs in another order there, so the match is looser.
TEST(the_strain_limit_follows_the_reference) {
    static const int32_t pins[] = {0, 19};
    SimDef spec = sheet(20, 20, 1);
    cloth.pins = pins;
    cloth.pin_count = 2;
    assert_near(gap_to_reference(&spec, 1500), 0, 5e-3);
}

TEST(colliders_follow_the_reference) {
    const Collider colliders[] = {
        {SHAPE_PLANE,
         .core.frame = transform_from_y_axis((Vec3){0, 0.3, 0}, vec3_unit((Vec3){0.1, 1, 0})),
         .friction = 0.02},
        {SHAPE_SPHERE, .core.frame = transform_from_euler((Vec3){0}, (Vec3){0.45, 0, 0.5}),
         .radius = 0.33, .friction = 0.3},
    };
    SimDef spec = sheet(14, 15, 0.34F);
    cloth.grid.stiffness = 50000;
    spec.colliders = colliders;
    spec.collider_count = 2;
    assert_near(gap_to_reference(&spec, 600), 0, 2e-4);
}

// With no springs, cloth that is poured into a trough meets itself from all sides.
static SimDef trough(int columns, int rows) {
    static Collider sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = (Collider){
            SHAPE_PLANE,
            .core.frame = transform_from_y_axis((Vec3){0.5, 0, 0}, (Vec3){i ? -0.6 : 0.6, 0.8, 0}),
            .friction = 0};
    SimDef spec = sheet(columns, rows, 0.4F);
    for (int i = 0; i < cloth.mesh.vertex_count; i++)
        cloth.mesh.positions[i].y += 0.02F * (float)maths_random(0, (uint64_t)i);
    memset(cloth.grid.enabled, 0, sizeof cloth.grid.enabled);
    cloth.grid.self_collision = true;
    cloth.thickness = 1;
    spec.colliders = sides;
    spec.collider_count = 2;
    return spec;
}

TEST(self_collision_follows_the_reference) {
    SimDef spec = trough(10, 6);
    double with = gap_to_reference(&spec, 450);
    const Float3 *pushed = simulate(&spec, 450, (ExecContext){.isa = isa_best(), .threads = 1});
    cloth.grid.self_collision = false;
    const Float3 *unpushed = simulate(&spec, 450, (ExecContext){.isa = isa_best(), .threads = 1});
    assert_true(fabsf(pushed[0].x - unpushed[0].x) > 0.005F);
    assert_near(with, 0, 2e-4);
}

TEST(the_push_scales_with_the_square_of_the_step) {
    SimDef spec = trough(10, 6);
    spec.timing.step_seconds /= 3;
    assert_near(gap_to_reference(&spec, 3 * 450), 0, 2e-4);
}

// A pair that the list missed would act in the run that lists afresh at every step.
TEST(the_age_of_the_pair_list_changes_nothing) {
    SimDef spec = trough(24, 24);
    ExecContext exec = {.isa = isa_best(), .threads = 1};
    const Float3 *kept = simulate(&spec, 1500, exec);
    Sim *sim = start(&spec);
    for (int i = 0; i < 1500; i++) {
        SPRINGS_MODEL.clear_caches(sim->cloths[0]);
        assert_true(sim_advance(sim, 1, &exec, &report));
    }
    Float3 *fresh = ARENA_NEW(&arena, Float3, 24 * 24);
    sim_positions(sim, fresh);
    sim_destroy(sim);
    assert_memory_equal(kept, fresh, sizeof(Float3) * 24 * 24);
}

// Only the last point moves. It flies at the first from beyond the reach of the pair list.
TEST(a_point_of_the_last_band_is_met_from_any_side) {
    for (int side = 0; side < 6; side++) {
        SimDef spec = trough(50, 50);
        spec.collider_count = 0;
        spec.gravity = (Vec3){0};
        float axis[3] = {0};
        axis[side / 2] = side % 2 ? 1 : -1;
        Float3 heading = {axis[0], axis[1], axis[2]};
        Float3 first = cloth.mesh.positions[0] = (Float3){3, 3, 3};
        cloth.mesh.positions[2499] = float3_add(first, float3_scale(heading, -0.1F));
        Sim *sim = start(&spec);
        vec3_array_set(sim->particles.velocity, sim->cloths[0]->slot_of[2499],
                       float3_scale(heading, 0.001F));
        assert_true(
            sim_advance(sim, 100, &(ExecContext){.isa = isa_best(), .threads = 1}, &report));
        assert_true(float3_dot(float3_sub(vec3_array_get(sim->particles.position,
                                                         sim->cloths[0]->slot_of[0]),
                                          first),
                               heading) > 1e-3F);
        sim_destroy(sim);
    }
}

// One step from a random cloud at rest moves each point by its mean push alone.
TEST(the_hash_finds_every_close_pair_once) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        int side = 4 + 4 * (int)seed;
        SimDef spec = trough(side, side);
        spec.collider_count = 0;
        spec.gravity = (Vec3){0};
        double size = cbrt(side * side) / side;
        for (uint64_t i = 0; i < (uint64_t)cloth.mesh.vertex_count; i++) {
            Vec3 place = {maths_random(seed, 3 * i) - 0.5, maths_random(seed, 3 * i + 1) - 0.5,
                          maths_random(seed, 3 * i + 2) - 0.5};
            cloth.mesh.positions[i] = float3_from(vec3_scale(place, size));
        }
        assert_near(gap_to_reference(&spec, 1), 0, 2e-7);
    }
}

// The steps take in the pushes, the trough's sides, and the first crossings that are prevented.
TEST(threads_and_instruction_sets_change_no_bit) {
    enum { STEPS = 60 };
    static const int32_t pins[] = {0, 150 * 150 + 70, 3 * 150 + 140};
    SimDef spec = trough(150, 200); // enough bands for several threads
    spec.gravity.y = -300;
    for (int i = 0; i < cloth.mesh.vertex_count; i++) // as rough as suits its small cells
        cloth.mesh.positions[i].y = 0.4F + (cloth.mesh.positions[i].y - 0.4F) / 10;
    cloth.grid.enabled[SPRING_STRUCTURAL] = cloth.grid.enabled[SPRING_SHEARING] =
        cloth.grid.enabled[SPRING_BENDING] = true;
    cloth.grid.stiffness = 500;
    cloth.pins = pins;
    cloth.pin_count = 3;
    size_t bytes = sizeof(Float3) * 150 * 200;
    const Float3 *first = simulate(&spec, STEPS, (ExecContext){.isa = isa_best(), .threads = 1});
    int threads = 2;
    for (Isa isa = 0; isa < ISA_COUNT; isa++) {
        if (isa_supported(isa))
            assert_memory_equal(
                first, simulate(&spec, STEPS, (ExecContext){.isa = isa, .threads = threads++}),
                bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_spring_follows_the_reference),
        cmocka_unit_test(substeps_follow_the_reference),
        cmocka_unit_test(the_strain_limit_follows_the_reference),
        cmocka_unit_test(colliders_follow_the_reference),
        cmocka_unit_test(self_collision_follows_the_reference),
        cmocka_unit_test(the_push_scales_with_the_square_of_the_step),
        cmocka_unit_test(a_point_of_the_last_band_is_met_from_any_side),
        cmocka_unit_test(the_age_of_the_pair_list_changes_nothing),
        cmocka_unit_test(the_hash_finds_every_close_pair_once),
        cmocka_unit_test(threads_and_instruction_sets_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
