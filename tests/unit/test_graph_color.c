// The order of contact constraints: safe for vectors and threads, and the same for any team.
#include "unit.h"

#include "base/maths.h"
#include "contact/graph_color.h"

enum { POINTS = 2000, LISTS = 5, CONSTRAINTS = 6000, HUB = 1001 };

static Arena arena;
static ConstraintList lists[LISTS];
static GraphColoring coloring;
static uint64_t draws;

static int below(int limit) { return (int)(limit * maths_random(19, draws++)); }

// The points lie on a line, along which the slabs' numbers go round several times. Every tenth is a
// pin. Most constraints join neighbours, some reach far, and many meet at one hub. Each one's key
// is its number.
static int make_constraints(__attribute__((unused)) void **state) {
    static Float4 places[POINTS];
    static float inv_mass[POINTS];
    for (int i = 0; i < POINTS; i++) {
        places[i] = (Float4){0.002F, 0.002F, 0.002F, 0} * ((float)i - 700);
        inv_mass[i] = i % 10 ? 1 : 0;
    }
    Surfaces surfaces = {.mesh = {.spacing = 0.01F, .start = places, .end = places},
                         .step.ticks = 1,
                         .inv_mass = inv_mass};
    for (int i = 0; i < CONSTRAINTS; i++) {
        ContactConstraint constraint = {.points = {i % 20 ? below(POINTS) : HUB},
                                        .weights = {1, -0.2F, -0.3F, -0.5F},
                                        .pair_key = (uint64_t)i};
        for (int k = 1; k < 4; k++)
            constraint.points[k] = (constraint.points[k - 1] + 1 + below(i % 7 ? 3 : 30)) % POINTS;
        if (constraint.points[0] % 10 == 0)
            constraint.points[0]++; // so that each has a free point
        constraints_add(&lists[i * LISTS / CONSTRAINTS], &surfaces, &constraint);
    }
    return !graph_coloring_init(&coloring, POINTS, &arena);
}

static int free_all(__attribute__((unused)) void **state) {
    for (int i = 0; i < LISTS; i++)
        constraints_free(&lists[i]);
    graph_coloring_free(&coloring);
    arena_free(&arena);
    return 0;
}

// The last constraint that was solved at a point.
typedef struct {
    const ContactConstraint *constraint;
    int phase, worker, color;
} Visit;

typedef struct {
    Visit last[POINTS];
    int solves[CONSTRAINTS];
    const ContactConstraint *before[CONSTRAINTS][4]; // what each follows, at each of its points
    int most_colors;
} Order;

static void follow(Order *order, Visit now) {
    uint64_t number = now.constraint->pair_key;
    order->solves[number]++;
    for (int k = 0; k < 4; k++) {
        Visit last = order->last[now.constraint->points[k]];
        order->before[number][k] = last.constraint;
        if (last.constraint && last.phase == now.phase) {
            assert_int_equal(last.worker, now.worker);
            assert_int_not_equal(last.color, now.color);
        }
    }
    for (int k = 0; k < 4; k++)
        order->last[now.constraint->points[k]] = now;
}

// Colours the constraints for a team, and checks them in the order that it would solve them in.
static const Order *order_for(int workers) {
    Order *order = ARENA_NEW(&arena, Order, 1);
    for (int i = 0; i < min_int(workers, MAX_COLORING_WORKERS); i++)
        assert_true(graph_color(&coloring, lists, LISTS, &(Worker){.index = i, .count = workers}));
    for (int phase = 0; phase < PHASES; phase++) {
        for (int worker = 0; worker < min_int(workers, MAX_COLORING_WORKERS); worker++) {
            const ColoredPhase *share = &coloring.shares[worker][phase];
            assert_true(share->sorted.count > 0 || phase == PHASES - 1 || workers > 3);
            order->most_colors = max_int(order->most_colors, share->color_ends.count);
            for (int color = 0, i = 0; color < share->color_ends.count; color++) {
                for (; i < share->color_ends.items[color]; i++)
                    follow(order, (Visit){share->sorted.items[i], phase, worker, color});
            }
        }
    }
    for (int i = 0; i < CONSTRAINTS; i++)
        assert_int_equal(order->solves[i], 1);
    return order;
}

TEST(each_point_meets_its_constraints_singly_and_in_one_order_for_any_team) {
    const Order *alone = order_for(1);
    assert_true(alone->most_colors > 64); // more than a word has bits for
    assert_true(coloring.shares[0][PHASES - 1].sorted.count > 100);
    const int teams[] = {2, 3, 7, MAX_COLORING_WORKERS + 1, 1};
    for (int i = 0; i < COUNT_OF(teams); i++)
        assert_memory_equal(order_for(teams[i])->before, alone->before, sizeof alone->before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_point_meets_its_constraints_singly_and_in_one_order_for_any_team),
    };
    return cmocka_run_group_tests(tests, make_constraints, free_all);
}
