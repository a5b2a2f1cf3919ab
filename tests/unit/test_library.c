#include "unit.h"

#include "clothsim.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static clothsim *started(const char *json) {
    clothsim *cloth = clothsim_create();
    assert_int_equal(clothsim_load_json(cloth, json, NULL), CLOTHSIM_OK);
    assert_int_equal(clothsim_start(cloth), CLOTHSIM_OK);
    return cloth;
}

TEST(cloth_falls_by_verlets_formula) {
    clothsim *cloth = clothsim_create();
    assert_int_equal(clothsim_load(cloth, "scenes/plane.json"), CLOTHSIM_OK);
    assert_int_equal(clothsim_set(cloth, "cloth.damping", "0"), CLOTHSIM_OK);
    assert_int_equal(clothsim_start(cloth), CLOTHSIM_OK);
    assert_int_equal(clothsim_step(cloth, 100), CLOTHSIM_OK);
    assert_int_equal(clothsim_step(cloth, 440), CLOTHSIM_OK);
    assert_int_equal(clothsim_point_count(cloth), 2500);
    assert_int_equal(clothsim_triangle_count(cloth), 2 * 49 * 49);
    assert_memory_equal(clothsim_triangles(cloth), ((int32_t[]){0, 50, 1, 1, 50, 51}), 24);
    assert_near(clothsim_time(cloth), 0.2, 1e-15);
    assert_near(clothsim_positions(cloth)[3 * 1234 + 1], 1 - 9.8 * 540 * 541 / 2 / 2700 / 2700,
                1e-5);
    clothsim_destroy(cloth);
}

TEST(it_renders_into_a_buffer) {
    clothsim *cloth = started(
        "{\"cloth\": {}, \"camera\": {\"position\": [0.5, 5, 0.5], \"target\": [0.5, 0, 0.5]},"
        "\"render\": {\"width\": 9, \"height\": 7, \"shader\": \"normal\", \"background\": "
        "\"#102030\"}}");
    int width = 0;
    int height = 0;
    clothsim_image_size(cloth, &width, &height);
    assert_true(width == 9 && height == 7);
    uint8_t pixels[7][9][4];
    assert_int_equal(clothsim_render(cloth, &pixels[0][0][0], sizeof pixels - 1),
                     CLOTHSIM_BAD_INPUT);
    assert_int_equal(clothsim_render(cloth, &pixels[0][0][0], sizeof pixels), CLOTHSIM_OK);
    assert_memory_equal(pixels[0][0], "\x10\x20\x30\xff", 4);
    assert_near(pixels[3][4][0], 127.5, 0.5);
    assert_int_equal(pixels[3][4][1], 255);
    clothsim_destroy(cloth);
}

TEST(misuse_and_bad_scenes_get_messages) {
    clothsim *cloth = clothsim_create();
    assert_int_equal(clothsim_step(cloth, 1), CLOTHSIM_BAD_INPUT);
    assert_int_equal(clothsim_start(cloth), CLOTHSIM_BAD_INPUT);
    assert_int_equal(clothsim_use(cloth, 1, "mmx"), CLOTHSIM_BAD_INPUT);
    assert_null(clothsim_positions(cloth));
    assert_int_equal(clothsim_load_json(cloth, "{\"cloth\": {\"ks\": -1}}", NULL), CLOTHSIM_OK);
    assert_string_equal(clothsim_messages(cloth), "");
    assert_int_equal(clothsim_start(cloth), CLOTHSIM_BAD_INPUT);
    assert_non_null(strstr(clothsim_messages(cloth), "cloth.ks: found -1"));
    assert_int_equal(clothsim_set(cloth, "cloth.ks", "1"), CLOTHSIM_OK);
    assert_int_equal(clothsim_set(cloth, "camera.position.1", "1"), CLOTHSIM_BAD_INPUT);
    assert_int_equal(clothsim_start(cloth), CLOTHSIM_OK);
    clothsim_destroy(cloth);
}

// It has decimals to parse, in JSON and in an OBJ file, and a key with a capital I.
static const char BUSY_SCENE[] =
    "{\"cloth\": {\"fabric\": \"silk\", \"num_width_points\": 9, \"num_height_points\": 9, "
    "\"WIDTH\": 0.7,"
    "\"translate\": [0.1, -0.7, 0.1]}, \"mesh\": {\"file\": \"tests/golden/assets/cone.obj\"},"
    "\"render\": {\"width\": 200, \"height\": 100}}";

typedef struct {
    double time;
    float positions[81][3];
    uint8_t pixels[100][200][4];
} Result;

static void *work_out(void *into) {
    Result *result = into;
    clothsim *cloth = clothsim_create();
    if (!clothsim_load_json(cloth, BUSY_SCENE, NULL) &&
        !clothsim_set(cloth, "cloth.damping", "0.1") && !clothsim_start(cloth) &&
        !clothsim_step(cloth, 700) &&
        !clothsim_render(cloth, &result->pixels[0][0][0], sizeof result->pixels)) {
        result->time = clothsim_time(cloth);
        memcpy(result->positions, clothsim_positions(cloth), sizeof result->positions);
    }
    clothsim_destroy(cloth);
    return NULL;
}

static void check_usual(const Result *result) {
    Result usual = {0};
    work_out(&usual);
    assert_near(usual.time, 700.0 / 2700, 1e-15);
    assert_memory_equal(result, &usual, offsetof(Result, pixels) + sizeof usual.pixels);
}

TEST(the_callers_rounding_mode_neither_matters_nor_changes) {
    Result result = {0};
    fesetround(FE_UPWARD);
    work_out(&result);
    volatile float tiny = 1e-38F;
    bool mode_kept = 1 + tiny > 1 && tiny / 64 > 0;
    fesetround(FE_TONEAREST);
    assert_true(mode_kept);
    check_usual(&result);
}

// `make test` builds the locale, which has decimal commas and a dotless i.
TEST(the_callers_locale_neither_matters_nor_changes) {
    Result result = {0};
    char text[8];
    assert_non_null(setlocale(LC_ALL, "tr_TR"));
    work_out(&result);
    snprintf(text, sizeof text, "%.1f", 0.5);
    setlocale(LC_ALL, "C");
    assert_string_equal(text, "0,5");
    check_usual(&result);
}

TEST(two_threads_simulate_at_once) {
    Result results[2] = {0};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work_out, &results[i]), 0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    check_usual(&results[0]);
    check_usual(&results[1]);
}

TEST(a_forked_child_can_use_threads) {
    static uint8_t pixels[720][1280][4];
    clothsim *cloth = started("{\"cloth\": {}}");
    assert_int_equal(clothsim_use(cloth, 2, NULL), CLOTHSIM_OK);
    assert_int_equal(clothsim_render(cloth, &pixels[0][0][0], sizeof pixels), CLOTHSIM_OK);
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit((int)clothsim_render(cloth, &pixels[0][0][0], sizeof pixels));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_int_equal(clothsim_render(cloth, &pixels[0][0][0], sizeof pixels), CLOTHSIM_OK);
    clothsim_destroy(cloth);
}

static locale_t turkish;

static void *ask_for_decimal_commas(void *stop) {
    uselocale(turkish);
    while (!*(atomic_bool *)stop)
        localeconv();
    uselocale(LC_GLOBAL_LOCALE);

    return NULL;
}

TEST(another_threads_locale_spoils_no_number) {
    atomic_bool stop = false;
    pthread_t host;
    assert_non_null(setlocale(LC_ALL, "tr_TR")); // glibc's newlocale leaks under LOCPATH
    turkish = duplocale(LC_GLOBAL_LOCALE);
    setlocale(LC_ALL, "C");
    assert_int_equal(pthread_create(&host, NULL, ask_for_decimal_commas, &stop), 0);
    clothsim *cloth = clothsim_create();
    int refused = 0;
    for (int i = 0; i < 50000; i++)
        refused += clothsim_load_json(cloth, BUSY_SCENE, NULL) != CLOTHSIM_OK;
    stop = true;
    pthread_join(host, NULL);
    freelocale(turkish);
    clothsim_destroy(cloth);
    assert_int_equal(refused, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cloth_falls_by_verlets_formula),
        cmocka_unit_test(it_renders_into_a_buffer),
        cmocka_unit_test(misuse_and_bad_scenes_get_messages),
        cmocka_unit_test(the_callers_rounding_mode_neither_matters_nor_changes),
        cmocka_unit_test(the_callers_locale_neither_matters_nor_changes),
        cmocka_unit_test(two_threads_simulate_at_once),
        cmocka_unit_test(a_forked_child_can_use_threads),
        cmocka_unit_test(another_threads_locale_spoils_no_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
