// The shell's forces, against central differences of the energies that docs/fabric.md gives.
#include "unit.h"

#include "base/maths.h"
#include "mesh/shapes.h"
#include "mesh/topology.h"
#include "shell/shell.h"
#include "shell/shell_model.h"

enum { SIDE = 7, VERTICES = SIDE * SIDE };

static const double CELL = 0.05; // m

static Arena arena;
static ClothDef def;

static int free_arena(__attribute__((unused)) void **state) {
    arena_free(&arena);
    return 0;
}

static double noise(int vertex, int which) {
    return 2 * maths_random((uint64_t)which, (uint64_t)vertex) - 1;
}

// An irregular flat sheet in the x-y plane, with its warp along y.
static Cloth *make_sheet(void) {
    def = (ClothDef){.model = &SHELL_MODEL,
                     .fabric = {0.2, {2000, 5000}, 300, 1e-4, {0, 1, 0}, {0, 0, 1}}};
    assert_true(shape_grid(&def.mesh, &arena, SIDE, SIDE));
    shape_alternate_diagonals(&def.mesh, SIDE);
    for (int i = 0; i < VERTICES; i++) {
        int row = i / SIDE;
        def.mesh.positions[i] = float3_from(
            vec3_scale((Vec3){i % SIDE + 0.2 * noise(i, 0), row + 0.2 * noise(i, 1), 0}, CELL));
    }
    def.twin_edges = topology_twin_edges(&def.mesh, &arena);
    SHELL_MODEL.plan(&def, 1.0 / 2700, &arena);
    Cloth *cloth = cloth_create(&def, 0, 1.0 / 2700, &arena);
    assert_non_null(cloth);
    Particles store = particles_new(&arena, cloth->slot_count);
    assert_true(
        cloth_place(cloth, &store, 0, &(Environment){.colliders = &(ColliderSet){0}}, &arena));
    return cloth;
}

// The integral of a yarn's tension, which is half as steep past 20%.
static double yarn_energy(double stiffness, double strain) {
    double past = fmax(strain - 0.2, 0);
    assert_true(strain > 0);
    return stiffness * (strain * strain - past * past / 2) / 2;
}

static double membrane_energy(const Vec3 *at) {
    double energy = 0;
    for (int i = 0; i < def.mesh.triangle_count; i++) {
        const int32_t *corner = def.mesh.triangles[i].corner;
        Vec3 rest[2];
        Vec3 now[2];
        for (int k = 0; k < 2; k++) {
            rest[k] = vec3_sub(vec3_from(def.mesh.positions[corner[k + 1]]),
                               vec3_from(def.mesh.positions[corner[0]]));
            now[k] = vec3_sub(at[corner[k + 1]], at[corner[0]]);
        }
        // The yarns are the columns of the deformation gradient.
        double determinant = rest[0].x * rest[1].y - rest[1].x * rest[0].y;
        Vec3 weft = vec3_scale(vec3_mul_add(vec3_scale(now[0], rest[1].y), now[1], -rest[0].y),
                               1 / determinant);
        Vec3 warp = vec3_scale(vec3_mul_add(vec3_scale(now[1], rest[0].x), now[0], -rest[1].x),
                               1 / determinant);
        double cosine = vec3_dot(vec3_unit(weft), vec3_unit(warp));
        energy += def.stiffness_scales[i].membrane * fabs(determinant) / 2 *
                  (yarn_energy(def.fabric.stretch[0], vec3_length(weft) - 1) +
                   yarn_energy(def.fabric.stretch[1], vec3_length(warp) - 1) +
                   def.fabric.shear * cosine * cosine / 2);
    }
    return energy;
}

static Vec3 normal_of(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_unit(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
}

// A quadratic form in each triangle's three dihedral angles. The validation tests compare the
// form's coefficients with beam theory.
static double bending_energy(const Vec3 *at) {
    static const bool clamped[VERTICES];
    double energy = 0;
    for (int i = 0; i < def.mesh.triangle_count; i++) {
        RestElement element = rest_element_make(&def, clamped, i);
        double angles[3] = {0};
        for (int k = 0; k < 3; k++) {
            Vec3 a = at[element.vertex[(k + 1) % 3]];
            Vec3 b = at[element.vertex[(k + 2) % 3]];
            Vec3 own = normal_of(at[element.vertex[k]], a, b);
            Vec3 other = normal_of(at[element.vertex[3 + k]], b, a);
            if (element.adjacent_areas[k] > 0)
                angles[k] = atan2(vec3_dot(vec3_cross(own, other), vec3_unit(vec3_sub(b, a))),
                                  vec3_dot(own, other));
        }
        for (int k = 0; k < 9; k++)
            energy += def.stiffness_scales[i].bending * element.hinges[k / 3][k % 3] *
                      angles[k / 3] * angles[k % 3] / 2;
    }
    return energy;
}

// Stretches and shears the sheet, moves each vertex by up to `roughness` metres, and turns it.
static void deform(const Cloth *cloth, double stretch, Vec3 roughness, Vec3 *at) {
    Transform turn = transform_from_euler((Vec3){20, 30, 40}, (Vec3){0});
    for (int i = 0; i < VERTICES; i++) {
        Float3 rest = def.mesh.positions[i];
        Float3 position = float3_from(transform_point(
            &turn,
            (Vec3){stretch * (rest.x + 0.2 * rest.y) + roughness.x * noise(i, 2),
                   stretch * rest.y + roughness.y * noise(i, 3), roughness.z * noise(i, 4)}));
        vec3_array_set(cloth->particles.position, cloth->slot_of[i], position);
        at[i] = vec3_from(position);
    }
}

// `tolerance` is a fraction of the largest force.
static void check_forces(Cloth *cloth, BandStage *add_forces, Isa isa,
                         double (*energy)(const Vec3 *), Vec3 *at, double tolerance) {
    BandStage *stages[] = {BAND_STAGE(shell_pack_positions), BAND_STAGE(membrane_store_yarns),
                           add_forces};
    for (int i = 0; i < COUNT_OF(stages) * cloth->band_count; i++)
        stages[i / cloth->band_count](cloth, i % cloth->band_count);
    const double step = 1e-7; // m
    double largest = 0;
    double error = 0;
    for (int i = 0; i < 3 * VERTICES; i++) {
        Vec3 axis = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        Vec3 place = at[i / 3];
        at[i / 3] = vec3_mul_add(place, axis, -step);
        double before = energy(at);
        at[i / 3] = vec3_mul_add(place, axis, step);
        double expected = (before - energy(at)) / (2 * step);
        at[i / 3] = place;
        largest = fmax(largest, fabs(expected));
        double miss = fabs(shell_of(cloth)->forces[cloth->slot_of[i / 3]][i % 3] - expected);
        error = miss <= error ? error : miss; // this keeps a NaN
        assert_true(isfinite(error));
    }
    assert_near(error / largest, 0, tolerance);
}

TEST(membrane_forces_are_the_gradient_of_the_energy) {
    for (int i = 0; i < 2 * ISA_COUNT; i++) {
        Isa isa = (Isa)(i / 2);
        if (!isa_supported(isa))
            continue;
        Vec3 at[VERTICES];
        Cloth *cloth = make_sheet();
        deform(cloth, i % 2 ? 1.3 : 1.08, (Vec3){5e-4, 5e-4, 2e-3}, at);
        check_forces(cloth, BAND_STAGE(membrane_add_forces), isa, membrane_energy, at, 1e-4);
    }
}

// The rougher sheet has folds of over 90°.
TEST(bending_forces_are_the_gradient_of_the_energy) {
    for (int i = 0; i < 2 * ISA_COUNT; i++) {
        Isa isa = (Isa)(i / 2);
        if (!isa_supported(isa))
            continue;
        Vec3 at[VERTICES];
        Cloth *cloth = make_sheet();
        deform(cloth, 1, (Vec3){0, 0, i % 2 ? CELL : 0.1 * CELL}, at);
        check_forces(cloth, BAND_STAGE(bending_add_forces), isa, bending_energy, at, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(membrane_forces_are_the_gradient_of_the_energy),
        cmocka_unit_test(bending_forces_are_the_gradient_of_the_energy),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
