// The geometric queries, on bare points, against searches that share no method with them.
#include "unit.h"

#include "base/maths.h"
#include "collision/ccd.h"
#include "collision/distance_lanes.h"
#include "collision/mesh_query.h"
#include "mesh/shapes.h"

static Arena arena;
static uint64_t draws;

static int free_arena(__attribute__((unused)) void **state) {
    arena_free(&arena);
    return 0;
}

static double uniform(void) { return maths_random(13, draws++); }

static Vec3 random_vector(double size) {
    double x = uniform();
    double y = uniform();
    return vec3_scale((Vec3){2 * x - 1, 2 * y - 1, 2 * uniform() - 1}, size);
}

// The vector between two points of a pair's primitives, for s and t from 0 to 1.
static Vec3 span_at(PairType type, const Vec3 at[4], double s, double t) {
    return type == PAIR_EDGE_EDGE ? vec3_sub(vec3_mix(at[0], at[1], s), vec3_mix(at[2], at[3], t))
                                  : vec3_sub(at[0], vec3_mix(vec3_mix(at[1], at[2], t), at[3], s));
}

// Distance is convex, so ternary search finds its minimum: over t for a given s, or else over both.
static double search_distance(PairType type, const Vec3 at[4], const double *s) {
    double ends[2] = {0, 1};
    double found[2] = {0};
    for (int i = 0; i < 50; i++) {
        double thirds[] = {(2 * ends[0] + ends[1]) / 3, (ends[0] + 2 * ends[1]) / 3};
        for (int k = 0; k < 2; k++)
            found[k] = s ? vec3_length(span_at(type, at, *s, thirds[k]))
                         : search_distance(type, at, &thirds[k]);
        int worse = found[1] >= found[0];
        ends[worse] = thirds[worse];
    }
    return fmin(found[0], found[1]);
}

enum { GENERAL, PARALLEL, NEARLY_PARALLEL, NO_LENGTH, SHAPES };

// For a vertex and a triangle, parallel sides make a sliver.
static void random_pair(PairType type, int shape, Vec3 at[4]) {
    for (int k = 0; k < 4; k++)
        at[k] = random_vector(1);
    Vec3 along = type == PAIR_EDGE_EDGE ? vec3_sub(at[1], at[0]) : vec3_sub(at[1], at[2]);
    if (shape != GENERAL)
        at[3] = vec3_mul_add(at[2], along, shape == NO_LENGTH ? 0 : 3 * uniform() - 1.5);
    if (shape == NEARLY_PARALLEL)
        at[3] = vec3_add(at[3], random_vector(1e-6));
}

TEST(closest_points_are_as_near_as_any) {
    for (int i = 0; i < 800; i++) {
        PairType type = (PairType)(i % 2);
        Vec3 at[4];
        double weights[4];
        random_pair(type, i / 2 % SHAPES, at);
        Vec3 span = closest_points(type, at, weights);
        assert_near(vec3_length(span), search_distance(type, at, NULL), 1e-7);
        Vec3 sum = {0};
        double sides[2] = {0};
        for (int k = 0; k < 4; k++) {
            bool is_second = k >= pair_first_count(type);
            assert_true(is_second ? weights[k] <= 0 : weights[k] >= 0);
            sides[is_second] += weights[k];
            sum = vec3_mul_add(sum, at[k], weights[k]);
        }
        assert_near(sides[0], 1, 1e-12);
        assert_near(sides[1], -1, 1e-12);
        assert_near(vec3_distance(sum, span), 0, 1e-12);
    }
}

// Single precision may miss the closest points of a degenerate pair. The bound that lets a pair
// skip CCD must still never be more than the distance.
TEST(the_vector_distance_agrees_and_its_bound_is_safe) {
    for (int i = 0; i < 800; i++) {
        PairType type = (PairType)(i % 2);
        int shape = i / 2 % SHAPES;
        Vec3 at[4];
        PairPoints pair;
        random_pair(type, shape, at);
        for (int k = 0; k < 4; k++)
            pair.at[k] = splat3(float3_from(vec3_sub(at[k], at[0])));
        double distance = search_distance(type, at, NULL);
        if (shape == GENERAL)
            assert_near(closest_points_lanes(type, &pair).distance, distance, 1e-5);
        assert_true(swept_separation(type, &pair, &pair) <= distance + 1e-5);
    }
}

static const double OFFSET = 1e-3;

// The first primitive moves by `move`, and the second stands still.
static CcdResult sweep(PairType type, const Vec3 start[4], Vec3 move, double radius,
                       CcdImpact *impact) {
    Vec3 end[4];
    for (int k = 0; k < 4; k++)
        end[k] = k < pair_first_count(type) ? vec3_add(start[k], move) : start[k];
    return ccd_conservative_advancement(type, start, end, radius, OFFSET, impact);
}

TEST(a_fall_is_stopped_just_short_of_the_surface) {
    const Vec3 pairs[][4] = {{{0.2, 1, 0.2}, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}},
                             {{-1, 1, 0}, {1, 1, 0}, {0, 0, -1}, {0, 0, 1}}, // crossed edges
                             {{-1, 1, 0}, {1, 1, 0}, {0, 0, 0}, {2, 0, 0}}}; // parallel ones
    for (int i = 0; i < 2 * COUNT_OF(pairs); i++) {
        PairType type = i < 2 ? PAIR_VERTEX_TRIANGLE : PAIR_EDGE_EDGE;
        double radius = i % 2 * 0.25;
        CcdImpact impact;
        assert_int_equal(sweep(type, pairs[i / 2], (Vec3){0, -4, 0}, radius, &impact), CCD_IMPACT);
        double gap = 1 - radius - 4 * impact.time;
        assert_true(gap > 0 && gap <= OFFSET / 10);
        assert_near(impact.normal.y, 1, 1e-9);
        assert_int_equal(
            sweep(type, pairs[i / 2], (Vec3){0, radius + OFFSET - 1, 0}, radius, &impact),
            CCD_CLEAR);
    }
}

TEST(a_grazing_path_is_an_impact_only_within_a_tenth_of_the_offset) {
    for (int i = 0; i < 4; i++) {
        PairType type = (PairType)(i / 2);
        double height = OFFSET * (i % 2 ? 0.11 : 0.04);
        const Vec3 pairs[][4] = {{{-1, height, 0.2}, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}},
                                 {{-1, height, -1}, {-1, height, 1}, {0, 0, 0}, {1, 0, 0}}};
        assert_int_equal(sweep(type, pairs[type], (Vec3){3, 0, 0}, 0, &(CcdImpact){0}),
                         i % 2 ? CCD_CLEAR : CCD_IMPACT);
    }
}

TEST(a_pair_that_starts_in_touch_has_no_sides) {
    const Vec3 pair[] = {{0.2, 1e-9, 0.2}, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}};
    assert_int_equal(sweep(PAIR_VERTEX_TRIANGLE, pair, (Vec3){0, 1, 0}, 0, &(CcdImpact){0}),
                     CCD_TOUCHING);
}

// Each pair is made to touch at a known time, and each of its points moves its own way.
TEST(no_crossing_is_missed) {
    for (int i = 0; i < 20000; i++) {
        PairType type = (PairType)(i % 2);
        Vec3 at[4];
        Vec3 start[4];
        Vec3 end[4];
        random_pair(type, i / 2 % SHAPES, at);
        double s = i % 3 ? uniform() : 0;
        Vec3 span = span_at(type, at, s, uniform());
        double time = 0.1 + 0.9 * uniform();
        for (int k = 0; k < 4; k++) {
            Vec3 touching = k < pair_first_count(type) ? vec3_sub(at[k], span) : at[k];
            Vec3 move = random_vector(i % 5 ? 0.1 : 10);
            start[k] = vec3_mul_add(touching, move, -time);
            end[k] = vec3_add(start[k], move);
        }
        CcdImpact impact = {0};
        assert_int_not_equal(ccd_conservative_advancement(type, start, end, 0, OFFSET, &impact),
                             CCD_CLEAR);
        assert_true(impact.time < time);
    }
}

// A chain of edges or triangles, in which each shares a corner with the next, in two poses.
typedef struct {
    Triangle *primitives;
    Float4 *poses[2];
    Bvh bvh;
} Soup;

static Soup random_soup(PrimitiveType type, int count) {
    Soup soup = {
        ARENA_NEW(&arena, Triangle, count),
        {ARENA_NEW(&arena, Float4, 2 * count + 1), ARENA_NEW(&arena, Float4, 2 * count + 1)},
        {0}};
    Vec3 place = {0};
    for (int i = 0; i <= 2 * count; i++) {
        place = vec3_add(vec3_scale(place, 0.98), random_vector(0.1));
        soup.poses[0][i] = float4_from(float3_from(place));
        soup.poses[1][i] = float4_from(float3_from(vec3_add(place, random_vector(0.05))));
    }
    for (int i = 0; i < count; i++)
        soup.primitives[i] =
            (Triangle){{2 * i, type == PRIMITIVE_EDGE ? 2 * i + 2 : 2 * i + 1, 2 * i + 2}};
    assert_true(bvh_build(&soup.bvh, ARENA_NEW(&arena, BvhLeaf, bvh_leaves_needed(count)), 0, type,
                          soup.primitives, count, soup.poses[0], &arena));
    return soup;
}

static Aabb box_of(const Soup *soup, int primitive, float padding) {
    Aabb box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int i = 0; i < 18; i++) {
        float coordinate = soup->poses[i / 9][soup->primitives[primitive].corner[i / 3 % 3]][i % 3];
        box.low[i % 3] = fminf(box.low[i % 3], coordinate - padding);
        box.high[i % 3] = fmaxf(box.high[i % 3], coordinate + padding);
    }
    return box;
}

typedef struct {
    const Bvh *bvh;
    int count;
    int *visits; // by pair of edges
    uint64_t last_key;
} Visits;

static void count_visits(void *context, Overlaps *overlaps) {
    Visits *visits = context;
    for (int i = 0; i < overlaps->count; i++) {
        int primitive = overlap_first(overlaps, i);
        int other = overlap_second(overlaps, i);
        int a = visits->bvh->leaves[primitive / MAX_LANES].sources[primitive % MAX_LANES];
        int b = visits->bvh->leaves[other / MAX_LANES].sources[other % MAX_LANES];
        visits->visits[min_int(a, b) * visits->count + max_int(a, b)]++;
        assert_true(bvh_pair_key(primitive, other) > visits->last_key);
        visits->last_key = bvh_pair_key(primitive, other);
    }
}

TEST(the_bvh_visits_each_overlap_once_and_in_order) {
    const int counts[] = {1, 15, 16, 17, 33, 100, 500};
    int overlaps = 0;
    for (int i = 0; i < COUNT_OF(counts) * ISA_COUNT; i++) {
        Isa isa = (Isa)(i % ISA_COUNT);
        int count = counts[i / ISA_COUNT];
        if (!isa_supported(isa))
            continue;
        Soup soup = random_soup(PRIMITIVE_EDGE, count);
        bvh_refit(&soup.bvh, soup.poses[0], soup.poses[1], 0.01F, isa);
        Visits visits = {&soup.bvh, count, ARENA_NEW(&arena, int, count *count), 0};
        VisitOverlaps *search = ISA_PICK(bvh_visit_overlaps, isa);
        for (int leaf = 0; leaf < soup.bvh.leaf_count; leaf++)
            search(&soup.bvh.leaves[leaf], &soup.bvh, false, count_visits, &visits);
        for (int a = 0; a < count; a++) {
            for (int b = a; b < count; b++) {
                Aabb boxes[] = {box_of(&soup, a, 0.01F), box_of(&soup, b, 0.01F)};
                bool expected = b > a + 1 && aabbs_overlap(&boxes[0], &boxes[1]);
                assert_int_equal(visits.visits[a * count + b], expected);
                overlaps += expected;
            }
        }
    }
    assert_true(overlaps > 1000);
}

TEST(the_bvh_finds_the_closest_triangle_between_two_poses) {
    enum { COUNT = 300 };
    Soup soup = random_soup(PRIMITIVE_TRIANGLE, COUNT);
    bvh_refit(&soup.bvh, soup.poses[0], soup.poses[1], 0, isa_best());
    static Float3 poses[2][2 * COUNT + 1];
    for (int i = 0; i < 2 * (2 * COUNT + 1); i++)
        poses[i % 2][i / 2] = float3_of(soup.poses[i % 2][i / 2]);
    for (int i = 0; i < 300; i++) {
        PosedMesh mesh = {&soup.bvh, {poses[0], poses[1], .fraction = uniform()}};
        Vec3 pair[4] = {random_vector(1)};
        double least = INFINITY;
        for (int k = 0; k < COUNT; k++) {
            pose_corners(&mesh.vertices, soup.primitives[k], pair + 1);
            least = fmin(least,
                         vec3_length(closest_points(PAIR_VERTEX_TRIANGLE, pair, (double[4]){0})));
        }
        MeshPoint closest;
        assert_int_equal(mesh_closest_point(&mesh, pair[0], 0.2, &closest), least < 0.2);
        assert_near(closest.distance, fmin(least, 0.2), 1e-12);
    }
}

TEST(a_sphere_encloses_the_points_within_its_radius) {
    Mesh ball = {0};
    Bvh bvh;
    assert_true(shape_sphere(&ball, &arena, 24, 24));
    Float4 *points = ARENA_NEW(&arena, Float4, ball.vertex_count);
    for (int i = 0; i < ball.vertex_count; i++)
        points[i] = float4_from(ball.positions[i]);
    assert_true(bvh_build(&bvh, ARENA_NEW(&arena, BvhLeaf, bvh_leaves_needed(ball.triangle_count)),
                          0, PRIMITIVE_TRIANGLE, ball.triangles, ball.triangle_count, points,
                          &arena));
    bvh_refit(&bvh, points, points, 0, isa_best());
    PosedMesh mesh = {&bvh, still_pose(ball.positions)};
    for (int i = 0; i < 1000; i++) {
        Vec3 point = random_vector(1.1);
        if (fabs(vec3_length(point) - 1) > 0.02) // the facets lie within that of the sphere
            assert_int_equal(mesh_encloses(&mesh, point), vec3_length(point) < 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closest_points_are_as_near_as_any),
        cmocka_unit_test(the_vector_distance_agrees_and_its_bound_is_safe),
        cmocka_unit_test(a_fall_is_stopped_just_short_of_the_surface),
        cmocka_unit_test(a_grazing_path_is_an_impact_only_within_a_tenth_of_the_offset),
        cmocka_unit_test(a_pair_that_starts_in_touch_has_no_sides),
        cmocka_unit_test(no_crossing_is_missed),
        cmocka_unit_test(the_bvh_visits_each_overlap_once_and_in_order),
        cmocka_unit_test(the_bvh_finds_the_closest_triangle_between_two_poses),
        cmocka_unit_test(a_sphere_encloses_the_points_within_its_radius),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
