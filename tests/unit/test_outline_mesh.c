// Properties of the mesher, on seeded outlines. Points on a coarse lattice make many ties.
#include "base/maths.h"
#include "pattern/outline_mesh.h"
#include "unit.h"

enum { SEEDS = 400, MOST_POINTS = 40 };

static double twice_area(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_cross(vec3_sub(b, a), vec3_sub(c, a)).z;
}

static bool lies_on(Vec3 point, Vec3 a, Vec3 b) {
    return twice_area(a, b, point) == 0 && vec3_dot(vec3_sub(a, point), vec3_sub(b, point)) <= 0;
}

static bool sides_meet(const Vec3 *outline, int count, int i, int k) {
    Vec3 a = outline[i];
    Vec3 b = outline[(i + 1) % count];
    Vec3 c = outline[k];
    Vec3 d = outline[(k + 1) % count];
    return (twice_area(a, b, c) * twice_area(a, b, d) < 0 &&
            twice_area(c, d, a) * twice_area(c, d, b) < 0) ||
           (k != i && k != (i + 1) % count && lies_on(c, a, b));
}

static bool is_simple(const Vec3 *outline, int count) {
    bool simple = true;
    for (int i = 0; i < count * count; i++)
        simple &= !sides_meet(outline, count, i / count, i % count);
    return simple;
}

// A star, which rounding and a few strays often make cross itself. Its box is 32 wide, so that the
// mesher's grid holds its points exactly.
static int make_outline(Vec3 *outline, uint64_t seed) {
    int count = 4 * (1 + (int)(maths_random(seed, 0) * MOST_POINTS / 4));
    for (int i = 0; i < count; i++) {
        double radius = 4 * i % count == 0 ? 16 : 3 + 12 * maths_random(seed, 1 + (uint64_t)i);
        double degrees = (seed % 2 ? 360.0 : -360.0) * i / count;
        outline[i] =
            (Vec3){round(radius * maths_cos(degrees)), round(radius * maths_sin(degrees)), 0};
    }
    return count;
}

static void check_cover(const OutlineMesh *mesh, const Vec3 *outline, int count) {
    double expected = 0;
    for (int i = 0; i < count; i++)
        expected += twice_area((Vec3){0}, outline[i], outline[(i + 1) % count]);
    double sum = 0;
    int on_outline = 0;
    for (int i = 0; i < mesh->triangle_count; i++) {
        const int32_t *at = mesh->triangles[i].corner;
        double area = twice_area(mesh->points[at[0]], mesh->points[at[1]], mesh->points[at[2]]);
        assert_true(area > 0);
        sum += area;
        for (int k = 0; k < 3; k++)
            on_outline += max_int(at[k], at[(k + 1) % 3]) < count;
    }
    assert_near(sum, fabs(expected), 1e-9);
    assert_int_equal(on_outline, count);
    assert_int_equal(mesh->triangle_count, 2 * mesh->point_count - count - 2); // Euler's formula
}

TEST(simple_outlines_are_covered_and_others_refused) {
    int refused = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Arena arena = {0};
        Vec3 outline[MOST_POINTS];
        int count = make_outline(outline, seed);
        OutlineMesh mesh = outline_mesh_make(outline, count, 2 + (double)(seed % 7), &arena);
        assert_int_equal(mesh.crossing[0] < 0, is_simple(outline, count));
        if (mesh.crossing[0] < 0)
            check_cover(&mesh, outline, count);
        refused += mesh.crossing[0] >= 0;
        arena_free(&arena);
    }
    assert_in_range(refused, SEEDS / 50, SEEDS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simple_outlines_are_covered_and_others_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
