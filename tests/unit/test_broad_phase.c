// The broad phase's lasting list, against a search of all pairs in every collision step.
#include "unit.h"

#include "base/maths.h"
#include "collision/broad_phase.h"
#include "collision/intersection.h"
#include "mesh/shapes.h"

enum { SIDE = 7, SHEET = SIDE * SIDE, POINTS = 2 * SHEET + 1, COLLISION_STEPS = 100 };

// In metres. The offset is too small for any pair within one sheet to be given less.
static const float SPACING = 0.1F;
static const float OFFSET = 0.008F;
static const float RADIUS = 0.05F;

static Arena arena;
static CollisionMesh mesh;
static BroadPhase broad_phase;
static uint64_t draws;

static int free_all(__attribute__((unused)) void **state) {
    broad_phase_free(&broad_phase);
    arena_free(&arena);
    return 0;
}

static double uniform(void) { return maths_random(23, draws++); }

// Two sheets, one over the other, and a ball that can move.
static void build(void) {
    static const Keyframe key[] = {{1, {0, 1, 0}, {0, 0, 0}}};
    static Mesh sheet;
    static Collider ball;
    static CollisionObject objects[3];
    sheet = (Mesh){0};
    ball = (Collider){SHAPE_SPHERE,
                      {.frame = TRANSFORM_IDENTITY, .track = {key, 1, {0, 0, 0}}},
                      .radius = RADIUS};
    assert_true(shape_grid(&sheet, &arena, SIDE, SIDE) && collider_complete(&ball, &arena));
    for (int i = 0; i < 2; i++)
        objects[i] = (CollisionObject){i, &sheet, .point_count = SHEET, .offset = OFFSET,
                                       .max_edge_offset = INFINITY};
    objects[2] =
        collision_object_of(&(ColliderSet){&(ColliderState){.collider = &ball}, 1, NULL}, 0);
    assert_true(collision_mesh_init(&mesh, objects, COUNT_OF(objects), &arena));
    for (int i = 0; i < 2 * SHEET; i++) {
        int row = i % SHEET / SIDE;
        Float4 place = {(float)(i % SIDE) - 3, 0, (float)row - 3, 0};
        mesh.end[i] = SPACING * (i < SHEET ? place : place + (Float4){0.3F, 0.25F, 0.4F, 0});
    }
    assert_true(collision_mesh_build(&mesh, &arena) &&
                broad_phase_init(&broad_phase, &mesh, &arena));
}

typedef struct {
    TickSpan step;
    bool is_guess;
    Isa isa;
} Update;

static void update_job(void *context, const Worker *worker) {
    const Update *job = context;
    broad_phase_update(&broad_phase, &mesh, job->step, job->is_guess, job->isa, worker);
}

// Whether a pair is within contact reach at the collision step's start, middle or end.
static bool comes_near(PairType type, int primitive, int other) {
    int32_t points[4];
    for (int k = 0; k < 4; k++) {
        points[k] = pair_point(&mesh, type, primitive, other, k);
        for (int before = 0; before < k; before++) {
            if (points[before] == points[k])
                return false;
        }
    }
    double reach =
        points[0] == POINTS - 1 ? RADIUS + contact_reach(OFFSET) : contact_reach(2 * OFFSET);
    bool near = false;
    for (int i = 0; i <= 2 && !near; i++) {
        Vec3 at[4];
        for (int k = 0; k < 4; k++)
            at[k] = vec3_mix(vec3_of(mesh.start[points[k]]), vec3_of(mesh.end[points[k]]), i / 2.0);
        near = vec3_length(closest_points(type, at, (double[4]){0})) < reach;
    }
    return near;
}

// Boxes around the primitives' paths, by number. They only save time.
static void find_boxes(Aabb *boxes) {
    for (int i = 0; i < MAX_LANES * mesh.leaf_count; i++) {
        boxes[i] = (Aabb){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
        for (int k = 0; k < 18 && i % MAX_LANES < primitive_leaf(&mesh, i)->count; k++) {
            int point = primitive_corner(&mesh, i, k / 3 % 3);
            float padding = contact_reach(OFFSET) + (point == POINTS - 1 ? RADIUS : 0);
            float coordinate = (k < 9 ? mesh.start : mesh.end)[point][k % 3];
            boxes[i].low[k % 3] = fminf(boxes[i].low[k % 3], coordinate - padding);
            boxes[i].high[k % 3] = fmaxf(boxes[i].high[k % 3], coordinate + padding);
        }
    }
}

// Returns how many pairs come near.
static int check_list(void) {
    Arena scratch = {0};
    int count = MAX_LANES * mesh.leaf_count;
    bool *listed = ARENA_NEW(&scratch, bool, count *count);
    uint64_t last_key = 0;
    for (int i = 0; i < broad_phase.task_count; i++) {
        const CandidateArray *list = &broad_phase.tasks[i].candidates;
        for (int k = 0; k < list->count; k++) {
            assert_true(candidate_key(&list->items[k]) > last_key);
            last_key = candidate_key(&list->items[k]);
            listed[list->items[k].primitives[0] * count + list->items[k].primitives[1]] = true;
        }
    }
    Aabb *boxes = ARENA_NEW(&scratch, Aabb, count);
    find_boxes(boxes);
    int near = 0;
    for (int a = 0; a < count; a++) {
        PrimitiveType type = primitive_leaf(&mesh, a)->type;
        bool is_edge = type == PRIMITIVE_EDGE;
        for (int b = is_edge ? a + 1 : 0; b < count && type != PRIMITIVE_TRIANGLE; b++) {
            if (primitive_leaf(&mesh, b)->type != (is_edge ? type : PRIMITIVE_TRIANGLE) ||
                !aabbs_overlap(&boxes[a], &boxes[b]) ||
                !comes_near(is_edge ? PAIR_EDGE_EDGE : PAIR_VERTEX_TRIANGLE, a, b))
                continue;
            assert_true(listed[a * count + b]);
            near++;
        }
    }
    arena_free(&scratch);
    return near;
}

// Each instruction set and each size of team goes on from the list that another left.
static int update_and_check(TickSpan step, bool is_guess) {
    Isa isa = (Isa)(uniform() * ISA_COUNT);
    team_run(&(ExecContext){.threads = 3}, 1 + (int)(3 * uniform()), update_job,
             &(Update){step, is_guess, isa_supported(isa) ? isa : isa_best()});
    return check_list();
}

typedef struct {
    double frequency;   // radians per tick, of the objects' swaying
    double bending;     // per metre: how that frequency differs from point to point
    double jump_chance; // that a point's centre is moved, in each collision step
} Motion;

// Sets the mesh's `end`. The sheets sway through each other.
static void sway(Motion motion, Float4 *centres, int64_t tick) {
    for (int i = 0; i < POINTS; i++) {
        bool jumps = uniform() < motion.jump_chance;
        for (int k = 0; k < 3; k++) {
            if (jumps)
                centres[i][k] = SPACING * (float)(2 * uniform() - 1);
            double pace =
                (1 + 0.2 * k + motion.bending * mesh.rest[i][2 - k]) * (i < SHEET ? 1 : -0.7);
            mesh.end[i][k] = mesh.rest[i][k] + centres[i][k] +
                             SPACING * (float)sin(motion.frequency * pace * (double)tick);
        }
    }
}

// As in a simulation, each collision step is first guessed, and then known. Now and then a search
// for intersections takes the boxes, or a restored state puts the clock back.
static void check_motion(Motion motion) {
    Float4 centres[POINTS] = {0};
    Float4 moves[POINTS] = {0};
    int near = 0;
    int64_t tick = 0;
    build();
    for (int i = 0; i < COLLISION_STEPS; i++) {
        if (i % 11 == 10)
            sway(motion, centres, tick -= 15);
        TickSpan step = {tick, i % 7 ? 5 : 2};
        for (int k = 0; k < POINTS; k++) {
            mesh.start[k] = mesh.end[k];
            mesh.end[k] += moves[k] * (float)step.length;
        }
        near += update_and_check(step, true);
        sway(motion, centres, tick += step.length);
        near += update_and_check(step, false);
        for (int k = 0; k < POINTS; k++)
            moves[k] = (mesh.end[k] - mesh.start[k]) / (float)step.length;
        if (i % 3 == 0) {
            find_intersections(&mesh, &(ColliderSet){0}, NULL, isa_best(), &(Worker){.count = 1});
            broad_phase.has_lost_boxes = true;
        }
    }
    assert_true(near > 10 * COLLISION_STEPS);
}

TEST(no_pair_is_missed_in_smooth_motion) { check_motion((Motion){0.022, 0.2, 0}); }

TEST(no_pair_is_missed_in_jerky_motion) { check_motion((Motion){0.01, 1, 0.004}); }

TEST(no_pair_is_missed_while_nearly_all_is_still) { check_motion((Motion){0, 0, 0.002}); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(no_pair_is_missed_in_smooth_motion, free_all),
        cmocka_unit_test_teardown(no_pair_is_missed_in_jerky_motion, free_all),
        cmocka_unit_test_teardown(no_pair_is_missed_while_nearly_all_is_still, free_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
