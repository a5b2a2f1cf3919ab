#include "unit.h"

#include "base/arena.h"
#include "base/cpu.h"
#include "base/maths.h"
#include "base/spelling.h"
#include "base/team.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

TEST(maths_agree_with_the_c_library) {
    for (uint64_t i = 0; i < 20000; i++) {
        double degrees = 1440 * maths_random(1, i) - 720;
        assert_near(maths_sin(degrees), sin(degrees * M_PI / 180), 1e-14);
        assert_near(maths_cos(degrees), cos(degrees * M_PI / 180), 1e-14);
        double x = maths_random(2, i) - 0.5;
        double y = maths_random(3, i) - 0.5;
        assert_near(maths_atan2(y, x), atan2(y, x) * 180 / M_PI, 1e-12);
        double base = 3 * maths_random(4, i);
        assert_near(maths_pow(base, 20 * x) / pow(base, 20 * x), 1, 1e-13);
    }
}

TEST(right_angles_are_exact) {
    Vec3 turned = maths_rotate((Vec3){1, 2, 3}, (Vec3){0, 0, 1}, 90);
    assert_true(turned.x == -2 && turned.y == 1 && turned.z == 3);
    assert_true(maths_sin(180) == 0 && maths_cos(-180) == -1);
}

TEST(spelling_counts_edits_in_any_case) {
    assert_int_equal(spelling_distance("Sphere", "sphere"), 0);
    assert_int_equal(spelling_distance("widht", "width"), 1);
    assert_int_equal(spelling_distance("kitten", "sitting"), 3);
    assert_int_equal(spelling_distance("", "ks"), 2);
}

TEST(an_arena_aligns_and_refuses_overflow) {
    Arena arena = {0};
    assert_int_equal((uintptr_t)ARENA_NEW(&arena, char, 3) % 64, 0);
    assert_false(arena.failed);
    assert_null(arena_alloc(&arena, SIZE_MAX / 2, 4));
    assert_true(arena.failed);
    arena_free(&arena);
}

TEST(warnings_leave_room_for_errors) {
    static Report report;
    for (int i = 0; i < 5000; i++)
        report_warning(&report, "%0500d", i);
    report_error(&report, STATUS_BAD_INPUT, "a\033[2J\nb");
    assert_non_null(strstr(report.text, "error: a [2J b\n"));
    for (int i = 0; i < 5000; i++)
        report_error(&report, STATUS_OUTPUT_FAILED, "%02000d", i);
    assert_true(strlen(report.text) < sizeof report.text);
    assert_int_equal(report.status, STATUS_BAD_INPUT);
}

typedef struct {
    atomic_int arrivals;
    atomic_int early_starts;
} Relay;

static void relay_job(void *context, const Worker *worker) {
    Relay *relay = context;
    for (int round = 1; round <= 2000; round++) {
        relay->arrivals++;
        team_barrier(worker);
        relay->early_starts += relay->arrivals < round * worker->count;
    }
}

TEST(nobody_passes_a_barrier_early) {
    Relay relay = {0};
    team_run(&(ExecContext){.threads = 5}, 5, relay_job, &relay);
    assert_int_equal(relay.arrivals, 5 * 2000);
    assert_int_equal(relay.early_starts, 0);
}

static void sum_job(void *context, const Worker *worker) {
    atomic_int *right_sums = context;
    for (int round = 0; round < 2000; round++) {
        int scale = round % 3 - 1;
        *right_sums += team_sum(worker, scale * (1 << worker->index)) == scale * 31;
    }
}

TEST(every_worker_gets_each_sum) {
    atomic_int right_sums = 0;
    team_run(&(ExecContext){.threads = 5}, 5, sum_job, &right_sums);
    assert_int_equal(right_sums, 5 * 2000);
}

static const char *write_file(Arena *arena, const char *root, const char *name, const char *text) {
    const char *path = arena_format(arena, "%s/%s", root, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    return path;
}

TEST(quotas_of_both_cgroup_versions_are_read) {
    Arena arena = {0};
    char root[] = "/tmp/clothsim-cgroup-XXXXXX";
    assert_non_null(mkdtemp(root));
    const char *group = arena_format(&arena, "%s/job", root);
    mkdir(group, 0700);
    const char *own = write_file(&arena, root, "job/cpu.max", "max 100000\n");
    assert_int_equal(cpu_quota(root, "/job"), MAX_THREADS);
    const char *parent = write_file(&arena, root, "cpu.max", "250000 100000\n");
    assert_int_equal(cpu_quota(root, "/job"), 3);
    assert_int_equal(cpu_quota(root, "/not/mounted/here"), 3);
    const char *period = write_file(&arena, root, "job/cpu.cfs_period_us", "100000\n");
    const char *quota = write_file(&arena, root, "job/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(cpu_quota(root, "/job"), 3);
    write_file(&arena, root, "job/cpu.cfs_quota_us", "50000\n");
    assert_int_equal(cpu_quota(root, "/job"), 1);
    const char *made[] = {own, parent, period, quota, group, root};
    for (int i = 0; i < COUNT_OF(made); i++)
        remove(made[i]);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maths_agree_with_the_c_library),
        cmocka_unit_test(right_angles_are_exact),
        cmocka_unit_test(spelling_counts_edits_in_any_case),
        cmocka_unit_test(an_arena_aligns_and_refuses_overflow),
        cmocka_unit_test(warnings_leave_room_for_errors),
        cmocka_unit_test(nobody_passes_a_barrier_early),
        cmocka_unit_test(every_worker_gets_each_sum),
        cmocka_unit_test(quotas_of_both_cgroup_versions_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
