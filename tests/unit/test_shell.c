// The shells' forces, against central differences of their energies, and against a continuum.
#include "unit.h"

#include "base/maths.h"
#include "mesh/shapes.h"
#include "mesh/topology.h"
#include "shell/rest_element.h"
#include "shell/shell.h"
#include "shell/shell_model.h"

// A grid has two bands, and its rows are not whole vectors.
enum { MESH_SIDE = 7, COLUMNS = 23, ROWS = 17, MAX_VERTICES = COLUMNS * ROWS };

typedef enum { MEMBRANE, BENDING } Part;

static const double CELL = 0.05; // m
static const Fabric FABRIC = {0.2, {2000, 5000}, 300, 1e-4, {0, 1, 0}, {0, 0, 1}, 0};
static const double ASPECTS[] = {1, 0.4, 1.7}; // a grid cell's height over its width

static Arena arena;
static ClothDef def;
static Part part; // the only one that `def` has any stiffness in

static int free_arena(__attribute__((unused)) void **state) {
    arena_free(&arena);
    return 0;
}

static double noise(int vertex, int which) {
    return 2 * maths_random((uint64_t)which, (uint64_t)vertex) - 1;
}

// Plans the sheet, and then leaves it one part of its stiffness and one substep in each tick.
static void isolate(Part kept) {
    def.twin_edges = topology_twin_edges(&def.mesh, &arena);
    def.model->plan(&def, (Timing){1.0 / 2700, 45, false}, &arena);
    def.rates = rates_by_step((Timing){rates_substep_seconds(&def.rates), 45, false}, 1, 0);
    part = kept;
    if (part == MEMBRANE)
        def.fabric.bend = 0;
    else
        def.fabric.stretch[0] = def.fabric.stretch[1] = def.fabric.shear = 1e-12;
}

// An irregular flat sheet in the x-y plane, with its warp along y.
static void make_mesh(Part kept) {
    def = (ClothDef){.model = &MESH_SHELL_MODEL, .fabric = FABRIC};
    assert_true(shape_grid(&def.mesh, &arena, MESH_SIDE, MESH_SIDE));
    shape_alternate_diagonals(&def.mesh, MESH_SIDE);
    for (int i = 0; i < def.mesh.vertex_count; i++) {
        int row = i / MESH_SIDE;
        def.mesh.positions[i] = float3_from(vec3_scale(
            (Vec3){i % MESH_SIDE + 0.2 * noise(i, 0), row + 0.2 * noise(i, 1), 0}, CELL));
    }
    isolate(kept);
}

static double cell_height(void) { return def.grid.height / (ROWS - 1); }

// A regular one.
static void make_grid(Part kept, double aspect) {
    def = (ClothDef){.model = &GRID_SHELL_MODEL,
                     .grid = {COLUMNS, ROWS, .width = (COLUMNS - 1) * CELL,
                              .height = (ROWS - 1) * CELL * aspect},
                     .fabric = FABRIC};
    assert_true(shape_grid(&def.mesh, &arena, COLUMNS, ROWS));
    for (int i = 0; i < def.mesh.vertex_count; i++) {
        int row = i / COLUMNS;
        def.mesh.positions[i] = float3_from((Vec3){i % COLUMNS * CELL, row * cell_height(), 0});
    }
    isolate(kept);
}

// Lets the sheet go from a pose, and reads the forces from the velocities that one substep gives.
static const Vec3 *measure_forces(const Vec3 *at, Isa isa) {
    Cloth *cloth = cloth_create(&def, 0, &arena);
    assert_non_null(cloth);
    Particles store = particles_new(&arena, cloth->slot_count);
    assert_true(
        cloth_place(cloth, &store, 0, &(Environment){.colliders = &(ColliderSet){0}}, &arena));
    for (int i = 0; i < def.mesh.vertex_count; i++)
        vec3_array_set(store.position, cloth->slot_of[i], float3_from(at[i]));
    double dt = cloth->substep_seconds;
    CollisionStep step = {.ticks = 1, .end_time = dt};
    def.model->begin_collision_step(cloth, step, isa, &(Worker){.count = 1});
    def.model->take_substeps(cloth, step, (Range){0, 1}, isa, &(Worker){.count = 1});
    double gain = part == MEMBRANE ? 1 + VISCOELASTIC_RATIO : 1; // the running average is still 0
    Vec3 *forces = ARENA_NEW(&arena, Vec3, def.mesh.vertex_count);
    for (int i = 0; i < def.mesh.vertex_count; i++)
        forces[i] = vec3_scale(vec3_from(vec3_array_get(store.velocity, cloth->slot_of[i])),
                               FABRIC.density * def.vertex_areas[i] / (gain * dt * dt));
    return forces;
}

// The integral of a yarn's tension, which is half as steep past 20%. Without bending stiffness, the
// first 1.6% of compression is free, and the load of more stops rising at 30 N/m for each kg/m².
static double yarn_energy(double stiffness, double strain) {
    double felt = strain > 0 ? strain : fmin(strain + 0.016, 0);
    double crumpled = fmin(felt + 30 * FABRIC.density / stiffness, 0);
    double past = fmax(strain - 0.2, 0);
    return stiffness * (felt * felt - crumpled * crumpled - past * past / 2) / 2;
}

static double mesh_membrane_energy(const Vec3 *at) {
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
static double mesh_bending_energy(const Vec3 *at) {
    static const bool clamped[MAX_VERTICES];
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

static double squared(Vec3 a) { return vec3_dot(a, a); }

// Each side of a cell stands for half of its area. The cosine between the yarns is measured by the
// diagonals, against the sides at rest.
static double grid_membrane_energy(const Vec3 *at) {
    double height = cell_height();
    double energy = 0;
    for (int i = 0; i < COLUMNS * (ROWS - 1); i++) {
        if (i % COLUMNS == COLUMNS - 1)
            continue;
        const Vec3 *top = at + i;
        const Vec3 *bottom = top + COLUMNS;
        for (int k = 0; k < 2; k++) {
            const Vec3 *row = k ? bottom : top;
            energy += yarn_energy(FABRIC.stretch[0], vec3_distance(row[0], row[1]) / CELL - 1);
            energy += yarn_energy(FABRIC.stretch[1], vec3_distance(top[k], bottom[k]) / height - 1);
        }
        double falling = squared(vec3_sub(top[0], bottom[1]));
        double rising = squared(vec3_sub(top[1], bottom[0]));
        double cosine =
            (falling - rising) / (falling + rising) * (CELL / height + height / CELL) / 2;
        energy += FABRIC.shear * cosine * cosine;
    }
    return energy * CELL * height / 2;
}

// The squared curvature of a yarn at a point. Its angle is found from the chord q as q² + q⁴/12.
static double curvature_squared(const Vec3 *at, int stride, double length) {
    double q2 =
        squared(vec3_mul_add(vec3_add(at[-stride], at[stride]), *at, -2)) / (length * length);
    return (q2 + q2 * q2 / 12) / (length * length);
}

// A yarn along the border stands for half as much cloth as the others.
static double grid_bending_energy(const Vec3 *at) {
    double area = CELL * cell_height();
    double sum = 0;
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        bool ends_weft = i % COLUMNS % (COLUMNS - 1) == 0;
        bool ends_warp = i / COLUMNS % (ROWS - 1) == 0;
        if (!ends_weft)
            sum += curvature_squared(at + i, 1, CELL) / (1 + ends_warp);
        if (!ends_warp)
            sum += curvature_squared(at + i, COLUMNS, cell_height()) / (1 + ends_weft);
        if (i % COLUMNS < COLUMNS - 1 && i / COLUMNS < ROWS - 1)
            sum += 2 / (area * area) *
                   squared(vec3_sub(vec3_add(at[i], at[i + COLUMNS + 1]),
                                    vec3_add(at[i + 1], at[i + COLUMNS])));
    }
    return FABRIC.bend / 2 * area * sum;
}

// Stretches and shears the sheet, moves each vertex by up to `roughness` metres, and turns it.
static Vec3 *deform(double stretch, double shear, Vec3 roughness) {
    Transform turn = transform_from_euler((Vec3){20, 30, 40}, (Vec3){0});
    Vec3 *at = ARENA_NEW(&arena, Vec3, def.mesh.vertex_count);
    for (int i = 0; i < def.mesh.vertex_count; i++) {
        Float3 rest = def.mesh.positions[i];
        at[i] = vec3_from(float3_from(transform_point(
            &turn,
            (Vec3){stretch * (rest.x + shear * rest.y) + roughness.x * noise(i, 2),
                   stretch * rest.y + roughness.y * noise(i, 3), roughness.z * noise(i, 4)})));
    }
    return at;
}

static double force_along(Vec3 axis, double (*energy)(const Vec3 *), Vec3 *at, int vertex) {
    const double step = 1e-7; // m
    Vec3 place = at[vertex];
    at[vertex] = vec3_mul_add(place, axis, -step);
    double before = energy(at);
    at[vertex] = vec3_mul_add(place, axis, step);
    double after = energy(at);
    at[vertex] = place;
    return (before - after) / (2 * step);
}

// `tolerance` is a fraction of the largest force. The forces must also have no sum and no torque.
static void check_forces(double (*energy)(const Vec3 *), Vec3 *at, double tolerance) {
    Vec3 expected[MAX_VERTICES];
    int count = def.mesh.vertex_count;
    double largest = 0;
    for (int i = 0; i < count; i++) {
        expected[i] = (Vec3){force_along((Vec3){1, 0, 0}, energy, at, i),
                             force_along((Vec3){0, 1, 0}, energy, at, i),
                             force_along((Vec3){0, 0, 1}, energy, at, i)};
        largest = fmax(largest, vec3_length(expected[i]));
    }
    for (Isa isa = 0; isa < ISA_COUNT; isa++) {
        if (!isa_supported(isa))
            continue;
        const Vec3 *forces = measure_forces(at, isa);
        Vec3 sum = {0};
        Vec3 torque = {0};
        for (int i = 0; i < count; i++) {
            assert_near(vec3_distance(forces[i], expected[i]) / largest, 0, tolerance);
            sum = vec3_add(sum, forces[i]);
            torque = vec3_add(torque, vec3_cross(at[i], forces[i]));
        }
        assert_near(vec3_length(sum) / largest, 0, 1e-5);
        assert_near(vec3_length(torque) / largest, 0, 1e-5); // m
    }
}

static const double STRETCHES[] = {1.08, 1.3, 0.97}; // taut, past the yield, and about the slack
static const Vec3 WRINKLES = {5e-4, 5e-4, 2e-3};

TEST(mesh_membrane_forces_are_the_gradient_of_the_energy) {
    make_mesh(MEMBRANE);
    for (int i = 0; i < COUNT_OF(STRETCHES); i++)
        check_forces(mesh_membrane_energy, deform(STRETCHES[i], 0.2, WRINKLES), 1e-4);
}

// The rougher sheet has folds of over 90°.
TEST(mesh_bending_forces_are_the_gradient_of_the_energy) {
    make_mesh(BENDING);
    check_forces(mesh_bending_energy, deform(1, 0.2, (Vec3){0, 0, 0.1 * CELL}), 1e-3);
    check_forces(mesh_bending_energy, deform(1, 0.2, (Vec3){0, 0, CELL}), 1e-3);
}

TEST(grid_forces_are_the_gradient_of_the_energy) {
    for (int i = 0; i < COUNT_OF(ASPECTS); i++) {
        make_grid(MEMBRANE, ASPECTS[i]);
        check_forces(grid_membrane_energy, deform(STRETCHES[i], 0.2, WRINKLES), 1e-4);
        make_grid(BENDING, ASPECTS[i]);
        check_forces(grid_bending_energy, deform(1, 0.2, (Vec3){0, 0, 0.15 * CELL}), 1e-4);
    }
}

// The limits are the forces of moving one point by a micrometre, which rounding stays within.
TEST(a_grid_that_is_only_turned_has_no_forces) {
    for (int i = 0; i < 2 * COUNT_OF(ASPECTS); i++) {
        make_grid((Part)(i % 2), ASPECTS[i / 2]);
        double side = grid_spacing(&def.grid);
        double stiffness = (part == MEMBRANE ? FABRIC.stretch[1] : 6 * FABRIC.bend / (side * side));
        const Vec3 *forces = measure_forces(deform(1, 0, (Vec3){0}), isa_best());
        for (int k = 0; k < def.mesh.vertex_count; k++)
            assert_near(vec3_length(forces[k]), 0, stiffness * 1e-6);
    }
}

// For a uniform strain or curvature e, the forces' work against the displacement is
// stiffness*area*e². Along a curve, the half cell at each free end does not bend.
TEST(a_grid_is_as_stiff_as_its_fabric) {
    const double e = 0.01;
    const double expected[] = {FABRIC.stretch[0],
                               FABRIC.stretch[1],
                               FABRIC.shear,
                               FABRIC.bend * (COLUMNS - 2) / (COLUMNS - 1),
                               FABRIC.bend * (ROWS - 2) / (ROWS - 1),
                               2 * FABRIC.bend};
    for (int i = 0; i < COUNT_OF(expected) * COUNT_OF(ASPECTS); i++) {
        int mode = i % COUNT_OF(expected);
        make_grid(mode < 3 ? MEMBRANE : BENDING, ASPECTS[i / COUNT_OF(expected)]);
        Vec3 moves[MAX_VERTICES];
        Vec3 at[MAX_VERTICES];
        for (int k = 0; k < MAX_VERTICES; k++) {
            Vec3 p = vec3_from(def.mesh.positions[k]);
            const Vec3 modes[] = {{.x = p.x},           {.y = p.y},           {.x = p.y},
                                  {.z = p.x * p.x / 2}, {.z = p.y * p.y / 2}, {.z = p.x * p.y}};
            moves[k] = vec3_scale(modes[mode], e);
            at[k] = vec3_add(p, moves[k]);
        }
        const Vec3 *forces = measure_forces(at, isa_best());
        double work = 0;
        for (int k = 0; k < MAX_VERTICES; k++)
            work -= vec3_dot(forces[k], moves[k]);
        assert_near(work / (def.grid.width * def.grid.height * e * e) / expected[mode], 1, 2e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mesh_membrane_forces_are_the_gradient_of_the_energy),
        cmocka_unit_test(mesh_bending_forces_are_the_gradient_of_the_energy),
        cmocka_unit_test(grid_forces_are_the_gradient_of_the_energy),
        cmocka_unit_test(a_grid_that_is_only_turned_has_no_forces),
        cmocka_unit_test(a_grid_is_as_stiff_as_its_fabric),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
