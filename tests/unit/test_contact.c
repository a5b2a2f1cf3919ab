// Surface contact in a whole simulation: threads, a pile, and the saved state.
#include "unit.h"

#include "mesh/shapes.h"
#include "mesh/topology.h"
#include "sim/internal.h"
#include "sim/state.h"

#include <string.h>

static Arena arena;
static Report report;

static int free_arena(__attribute__((unused)) void **state) {
    arena_free(&arena);
    return 0;
}

static ClothDef cloth;
static Collider colliders[3];

// A square metre of cotton in four folded layers, `gap` metres apart. It is just over a floor, a
// moving ball and a box-shaped mesh, and one corner is held for a moment.
static SimDef folded_sheet(int side, double gap, double gravity) {
    static const int32_t corner[] = {0};
    static const Keyframe lift[] = {{0.1, {0, 0.02, 0}, {0, 0, 0}}};
    static const Attachment hold = {corner, 1, {lift, 1, {0, 0, 0}}, 0.015};
    cloth = (ClothDef){.model = &SHELL_MODEL,
                       .fabric = {0.104, {2800, 4500}, 194, 8e-6, {0, 0, 1}, {1, 0, 0}},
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
    SimDef def = {
        &cloth, 1, colliders, COUNT_OF(colliders), {0, -gravity, 0}, .step_seconds = 1.0 / 2700};
    SHELL_MODEL.plan(&cloth, def.step_seconds, &arena);
    sim_share_substepping(&cloth, 1, def.step_seconds);
    return def;
}

static void advance(Sim *sim, int steps) {
    assert_true(sim_advance(sim, steps, &(ExecContext){.isa = isa_best(), .threads = 1}, &report));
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

static int count_self_contacts(const Sim *sim) {
    const CollisionMesh *mesh = &sim->contact->surfaces.mesh;
    int count = 0;
    for (int i = 0; i < sim->contact->solver.cache.count; i++) {
        int32_t pair[2];
        bvh_pair_of(sim->contact->solver.cache.items[i].pair_key, pair);
        count += primitive_object(mesh, pair[0]) == primitive_object(mesh, pair[1]);
    }
    return count;
}

TEST(threads_and_instruction_sets_change_no_bit_of_self_contact) {
    SimDef def = folded_sheet(65, 0.004, 100);
    Sim *first = sim_create(&def);
    advance(first, 50);
    assert_true(first->cloths[0]->band_count >= 18); // enough for three threads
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
        assert_int_equal(sim_measure(sim, isa_best()).crossings, 0);
    }
    assert_true(count_self_contacts(sim) > 100);
    assert_true(sim_profile(sim).counts[STAGE_IMPACTS] > 0);
    sim_destroy(sim);
}

// The first state is from before the corner is let go, and the second from after.
TEST(a_state_is_restored_in_place_at_any_step) {
    SimDef def = folded_sheet(17, 0.004, 100);
    Sim *sim = sim_create(&def);
    const int steps[] = {0, 35, 70, 105};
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
    advance(sim, 5);
    Bytes later = saved(sim);
    sim->particles.velocity.x[40] = NAN;
    assert_false(sim_advance(sim, 5, &(ExecContext){.threads = 1}, &(Report){0}));
    assert_int_equal(sim_restore(sim, 0, start), STATUS_OK);
    advance(sim, 5);
    assert_state(sim, later);
    sim_destroy(sim);
}

// In free fall, v = g*t whatever the substep is.
TEST(a_state_keeps_its_speeds_under_another_substep) {
    SimDef def = folded_sheet(9, 0.05, 10);
    def.collider_count = cloth.attachment_count = 0;
    Sim *sim = sim_create(&def);
    advance(sim, 27);
    Bytes bytes = saved(sim);
    sim_destroy(sim);
    cloth.substepping.collision_steps *= 3;
    sim = sim_create(&def);
    assert_int_equal(sim_restore(sim, 27, bytes), STATUS_OK);
    advance(sim, 27);
    assert_near(sim_measure(sim, isa_best()).max_speed, 10 * 0.02, 1e-3);
    sim_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_instruction_sets_change_no_bit_of_self_contact),
        cmocka_unit_test(a_pile_does_not_cross),
        cmocka_unit_test(a_state_is_restored_in_place_at_any_step),
        cmocka_unit_test(a_state_that_does_not_fit_changes_nothing),
        cmocka_unit_test(a_simulation_that_diverged_goes_on_from_a_restored_state),
        cmocka_unit_test(a_state_keeps_its_speeds_under_another_substep),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
