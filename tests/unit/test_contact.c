// Surface contact in a whole simulation: threads, a pile, and the saved state.
#include "unit.h"

#include "collision/primitive_names.h"
#include "mesh/shapes.h"
#include "mesh/topology.h"
#include "sim/internal.h"
#include "sim/sections.h"
#include "sim/state.h"

#include <string.h>

static Arena arena;
static Report report;

static int free_arena(__attribute__((unused)) void **state) {
    arena_free(&arena);
    return 0;
}

static const ClothModel *model; // every test runs with both shells
static ClothDef cloth;
static Collider colliders[3];

// A square metre of cotton in four folded layers, `gap` metres apart. It is just over a floor, a
// moving ball and a box-shaped mesh, and one corner is held for a moment.
static SimDef folded_sheet(int side, double gap, double gravity) {
    static const int32_t corner[] = {0};
    static const Keyframe lift[] = {{0.1, {0, 0.02, 0}, {0, 0, 0}}};
    static const Attachment hold = {
        corner, 1, {lift, 1, {0, 0, 0}}, .stiffness = INFINITY, .release = 0.015};
    cloth = (ClothDef){.model = model,
                       .grid = {side, side, .width = 1, .height = 4 * hypot(0.25, gap)},
                       .fabric = {0.104, {2800, 4500}, 194, 8e-6, {0, 0, 1}, {1, 0, 0}, 0},
                       .thickness = 0.001,
                       .surface_contact = true,
                       .friction = 0.3,
                       .attachments = &hold,
                       .attachment_count = 1};
    assert_true(shape_grid(&cloth.mesh, &arena, side, side));
    for (int i = 0; i < side * side; i++) {
        double layers = 4.0 * (i - i % side) / side / (side - 1);
        double across = fabs(fmod(layers, 2) - 1);
        cloth.mesh.positions[i] =
            float3_from((Vec3){cloth.mesh.uvs[i].u, 0.012 + gap * layers, across / 4});
    }
    cloth.twin_edges = topology_twin_edges(&cloth.mesh, &arena);
    colliders[0] = (Collider){SHAPE_PLANE, .core.frame = TRANSFORM_IDENTITY, .friction = 0.5};
    colliders[1] = (Collider){
        SHAPE_SPHERE,
        {.frame = transform_from_euler((Vec3){0}, (Vec3){0.3, -0.04, 0.1}), .track = hold.track},
        .radius = 0.05,
        .friction = 0.5};
    colliders[2] = (Collider){SHAPE_MESH, .core.frame = TRANSFORM_IDENTITY, .friction = 0.5};
    Mesh *box = &colliders[2].core.mesh;
    assert_true(shape_box(box, &arena, (Vec3){0.05, 0.01, 0.05}));
    for (int i = 0; i < box->vertex_count; i++)
        box->positions[i] = float3_add(box->positions[i], (Float3){0.7F, 0, 0.12F});
    for (int i = 0; i < COUNT_OF(colliders); i++)
        assert_true(collider_complete(&colliders[i], &arena));
    SimDef def = {&cloth,           1,
                  colliders,        COUNT_OF(colliders),
                  {0, -gravity, 0}, .timing = {1.0 / 2700, 45, false}};
    model->plan(&cloth, def.timing, &arena);
    return def;
}

static void advance(Sim *sim, int steps) {
    assert_true(sim_advance(sim, steps, &(ExecContext){.isa = isa_best(), .threads = 1}, &report));
}

static SimStats measure(Sim *sim) {
    return sim_measure(sim, &(ExecContext){.isa = isa_best(), .threads = 1});
}

static Bytes saved(const Sim *sim) {
    Bytes bytes = {ARENA_NEW(&arena, char, sim_state_bytes(sim)), sim_state_bytes(sim)};
    sim_save(sim, bytes.data);
    return bytes;
}

static void assert_state(const Sim *sim, Bytes expected) {
    Bytes bytes = saved(sim);
    assert_int_equal(bytes.size, expected.size);
    assert_true(memcmp(bytes.data, expected.data, bytes.size) == 0);
}

// Counts the saved impulses that are between two parts of the cloth.
static int count_self_contacts(const Sim *sim) {
    Bytes bytes = saved(sim);
    char *head = memmem(bytes.data, bytes.size, "IMPL", 4);
    Bytes rest = {head, bytes.size - (size_t)(head - bytes.data)};
    Bytes impulses = section_take(&rest, "IMPL", 0);
    int count = 0;
    PrimitiveName pair[2];
    for (size_t at = 0; at < impulses.size; at += sizeof pair + sizeof(Float3)) {
        memcpy(pair, impulses.data + at, sizeof pair);
        count += pair[0].object == pair[1].object;
    }
    return count;
}

TEST(threads_and_instruction_sets_change_no_bit_of_self_contact) {
    SimDef def = folded_sheet(65, 0.004, 100);
    Sim *first = sim_create(&def);
    advance(first, 50);
    assert_true(sim_useful_threads(first) >= 3);
    assert_true(count_self_contacts(first) > 1000);
    for (int threads = 2; threads <= 3; threads++) {
        Sim *sim = sim_create(&def);
        ExecContext exec = {.isa = threads == 2 ? ISA_SCALAR : isa_best(), .threads = threads};
        assert_true(sim_advance(sim, 50, &exec, &report));
        assert_state(sim, saved(first));
        sim_destroy(sim);
    }
    sim_destroy(first);
}

// The layers are slammed together, so that CCD has work to do. This runs under the sanitizers too.
TEST(a_pile_does_not_cross) {
    SimDef def = folded_sheet(17, 0.05, 3000);
    Sim *sim = sim_create(&def);
    for (int i = 0; i < 30; i++) {
        advance(sim, 5);
        assert_int_equal(measure(sim).crossings, 0);
    }
    assert_true(count_self_contacts(sim) > 100);
    assert_true(sim_profile(sim).counts[STAGE_IMPACTS] > 0);
    sim_destroy(sim);
}

// The first state is from before the corner is let go, and the second from after. Some
// fall inside a collision step.
TEST(a_state_is_restored_in_place_at_any_step) {
    SimDef def = folded_sheet(17, 0.004, 100);
    Sim *sim = sim_create(&def);
    const int steps[] = {0, 33, 70, 107};
    Bytes states[COUNT_OF(steps)];
    for (int i = 0; i < COUNT_OF(steps); i++) {
        advance(sim, i > 0 ? steps[i] - steps[i - 1] : 0);
        states[i] = saved(sim);
    }
    assert_true(count_self_contacts(sim) > 100);
    for (const char *order = "10202"; *order; order++) {
        int i = *order - '0';
        assert_int_equal(sim_restore(sim, steps[i], states[i]), STATUS_OK);
        assert_state(sim, states[i]);
        advance(sim, steps[i + 1] - steps[i]);
        assert_state(sim, states[i + 1]);
    }
    sim_destroy(sim);
}

TEST(a_state_that_does_not_fit_changes_nothing) {
    SimDef def = folded_sheet(9, 0.004, 100);
    Sim *sim = sim_create(&def);
    advance(sim, 60);
    Bytes earlier = saved(sim);
    advance(sim, 10);
    Bytes now = saved(sim);
    for (size_t size = 1; size < earlier.size; size += 97)
        assert_int_equal(sim_restore(sim, 60, (Bytes){earlier.data, size | 1}), STATUS_BAD_INPUT);
    char *impulses = memmem(earlier.data, earlier.size, "IMPL", 4);
    impulses[16 + 8 + 2] = 1; // the first vertex that it names is now past the last
    assert_int_equal(sim_restore(sim, 60, earlier), STATUS_BAD_INPUT);
    assert_int_equal(sim_steps_done(sim), 70);
    assert_state(sim, now);
    sim_destroy(sim);
}

TEST(a_simulation_that_diverged_goes_on_from_a_restored_state) {
    SimDef def = folded_sheet(9, 0.004, 100);
    Sim *sim = sim_create(&def);
    Bytes start = saved(sim);
    advance(sim, 10);
    Bytes later = saved(sim);
    sim->particles.velocity.x[sim->cloths[0]->slot_of[40]] = NAN;
    assert_false(sim_advance(sim, 10, &(ExecContext){.threads = 1}, &(Report){0}));
    assert_int_equal(sim_restore(sim, 0, start), STATUS_OK);
    advance(sim, 10);
    assert_state(sim, later);
    sim_destroy(sim);
}

// In free fall, v = g*t whatever the substep and the tick are.
TEST(a_state_keeps_its_speeds_under_other_rates) {
    SimDef def = folded_sheet(9, 0.05, 10);
    def.collider_count = cloth.attachment_count = 0;
    cloth.fabric.bend *= 1e-6; // a grid's folds would spring open
    Sim *sim = sim_create(&def);
    advance(sim, 27);
    Bytes bytes = saved(sim);
    sim_destroy(sim);
    Rates others[] = {cloth.rates, cloth.rates};
    others[0].substeps *= 3;
    others[1].ticks_per_step *= 3;
    others[1].tick_seconds /= 3;
    for (int i = 0; i < COUNT_OF(others); i++) {
        cloth.rates = others[i];
        sim = sim_create(&def);
        assert_int_equal(sim_restore(sim, 27, bytes), STATUS_OK);
        advance(sim, 27);
        assert_near(measure(sim).max_speed, 10 * 0.02, 1e-3);
        sim_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_instruction_sets_change_no_bit_of_self_contact),
        cmocka_unit_test(a_pile_does_not_cross),
        cmocka_unit_test(a_state_is_restored_in_place_at_any_step),
        cmocka_unit_test(a_state_that_does_not_fit_changes_nothing),
        cmocka_unit_test(a_simulation_that_diverged_goes_on_from_a_restored_state),
        cmocka_unit_test(a_state_keeps_its_speeds_under_other_rates),
    };
    model = &MESH_SHELL_MODEL;
    int failures = cmocka_run_group_tests_name("mesh", tests, NULL, free_arena);
    model = &GRID_SHELL_MODEL;
    return failures + cmocka_run_group_tests_name("grid", tests, NULL, free_arena);
}
