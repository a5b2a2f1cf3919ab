// The public interface.
#include "clothsim.h"

#include "base/cpu.h"
#include "scene/set.h"
#include "sim/preroll.h"
#include "world/build.h"
#include "world/frame_renderer.h"
#include "world/incidents.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

struct clothsim {
    Report report;
    ExecContext exec;
    SceneSource source;

    // A call runs in the C locale and our own floating-point mode, and then restores the caller's.
    locale_t locale, callers_locale;
    FloatMode callers_mode;

    // From clothsim_start on.
    World *world;
    Sim *sim;
    Float3 *positions;
    double time;
    Incidents incidents;
    FrameRenderer *frame_renderer; // made when first needed
};

const char *clothsim_version(void) { return CLOTHSIM_VERSION; }

clothsim *clothsim_create(void) {
    clothsim *cloth = calloc(1, sizeof *cloth);
    if (!cloth || !(cloth->locale = newlocale(LC_ALL_MASK, "C", NULL))) {
        free(cloth);
        return NULL;
    }
    clothsim_use(cloth, 0, NULL);
    return cloth;
}

static void stop(clothsim *cloth) {
    frame_renderer_destroy(cloth->frame_renderer);
    free(cloth->positions);
    sim_destroy(cloth->sim);
    world_destroy(cloth->world);
    cloth->frame_renderer = NULL;
    cloth->positions = NULL;
    cloth->time = 0;
    cloth->incidents = (Incidents){0};
    cloth->sim = NULL;
    cloth->world = NULL;
}

void clothsim_destroy(clothsim *cloth) {
    if (cloth) {
        stop(cloth);
        source_free(&cloth->source);
        freelocale(cloth->locale);
        free(cloth);
    }
}

const char *clothsim_messages(const clothsim *cloth) { return cloth->report.text; }

// Starts a call that must end with `finish`. Returns `ready`, and reports `complaint` if it is
// false.
static bool begin(clothsim *cloth, bool ready, const char *complaint) {
    cloth->callers_locale = uselocale(cloth->locale);
    cloth->callers_mode = cpu_set_float_mode();
    report_clear(&cloth->report);
    if (!ready)
        report_error(&cloth->report, STATUS_BAD_INPUT, "%s", complaint);
    return ready;
}

static clothsim_status finish(const clothsim *cloth) {
    cpu_restore_float_mode(cloth->callers_mode);
    uselocale(cloth->callers_locale);
    return (clothsim_status)cloth->report.status;
}

clothsim_status clothsim_load(clothsim *cloth, const char *path) {
    source_free(&cloth->source);
    if (begin(cloth, path, "clothsim_load needs a path"))
        source_open(&cloth->source, path, &cloth->report);
    return finish(cloth);
}

clothsim_status clothsim_load_json(clothsim *cloth, const char *json, const char *folder) {
    source_free(&cloth->source);
    if (begin(cloth, json, "clothsim_load_json needs text"))
        source_parse(&cloth->source, json, folder, &cloth->report);
    return finish(cloth);
}

clothsim_status clothsim_set(clothsim *cloth, const char *path, const char *value) {
    SceneSource changed = {0};
    if (begin(cloth, cloth->source.root && path && value,
              "clothsim_set needs a loaded scene, a path and a value") &&
        source_copy(&changed, &cloth->source, &cloth->report) &&
        source_set(&changed, path, value, &cloth->report)) {
        source_free(&cloth->source);
        cloth->source = changed;
    } else {
        source_free(&changed);
    }
    return finish(cloth);
}

clothsim_status clothsim_use(clothsim *cloth, int threads, const char *simd) {
    Isa isa = isa_best();
    if (begin(cloth, threads >= 0 && threads <= MAX_THREADS,
              "clothsim_use takes 0 to 1024 threads") &&
        (!simd || isa_find(simd, &isa, &cloth->report)))
        cloth->exec =
            (ExecContext){.isa = isa, .threads = threads ? threads : cpu_default_threads()};
    return finish(cloth);
}

clothsim_status clothsim_start(clothsim *cloth) {
    stop(cloth);
    if (begin(cloth, cloth->source.root, "clothsim_start needs a loaded scene"))
        cloth->world = world_create(&cloth->source, NULL, &cloth->report);
    if (cloth->world && !world_sew(cloth->world, &cloth->exec, NULL, NULL, &cloth->report))
        stop(cloth);
    if (cloth->world) {
        cloth->sim = sim_create(&cloth->world->physics);
        cloth->positions = calloc(clothsim_point_count(cloth), sizeof(Float3));
        if (!cloth->sim || !cloth->positions) {
            report_no_memory(&cloth->report);
            stop(cloth);
        } else if (!preroll_settle(cloth->sim, world_settling_steps(cloth->world), &cloth->exec,
                                   NULL, NULL, &cloth->report)) {
            stop(cloth);
        } else {
            if (*cloth->world->dressing.text)
                report_note(&cloth->report, "%s", cloth->world->dressing.text);
            incidents_check(&cloth->incidents, cloth->world, cloth->sim, false, &cloth->report);
        }
    }
    return finish(cloth);
}

clothsim_status clothsim_step(clothsim *cloth, int64_t steps) {
    if (begin(cloth, cloth->sim && steps >= 0,
              cloth->sim ? "clothsim_step takes 0 or more steps"
                         : "clothsim_step needs clothsim_start first") &&
        sim_advance(cloth->sim, steps, &cloth->exec, &cloth->report))
        incidents_check(&cloth->incidents, cloth->world, cloth->sim, false, &cloth->report);
    if (cloth->sim)
        cloth->time = world_time(cloth->world, sim_steps_done(cloth->sim));
    return finish(cloth);
}

double clothsim_time(const clothsim *cloth) { return cloth->time; }

size_t clothsim_point_count(const clothsim *cloth) {
    return cloth->world ? (size_t)cloth->world->cloth.vertex_count : 0;
}

const float *clothsim_positions(clothsim *cloth) {
    FloatMode mode = cpu_set_float_mode();
    if (cloth->world)
        sim_positions(cloth->sim, cloth->positions);
    cpu_restore_float_mode(mode);
    return (const float *)cloth->positions;
}

size_t clothsim_triangle_count(const clothsim *cloth) {
    return cloth->world ? (size_t)cloth->world->cloth.triangle_count : 0;
}

const int32_t *clothsim_triangles(const clothsim *cloth) {
    return cloth->world ? (const int32_t *)cloth->world->cloth.triangles : NULL;
}

void clothsim_image_size(const clothsim *cloth, int *width, int *height) {
    *width = cloth->world ? cloth->world->draw_list.width : 0;
    *height = cloth->world ? cloth->world->draw_list.height : 0;
}

clothsim_status clothsim_render(clothsim *cloth, uint8_t *rgba, size_t size) {
    const World *world = cloth->world;
    size_t pixels = world ? (size_t)world->draw_list.width * (size_t)world->draw_list.height : 0;
    if (!begin(cloth, world && rgba && size >= 4 * pixels,
               "clothsim_render needs clothsim_start first, and 4*width*height bytes"))
        return finish(cloth);
    if (!cloth->frame_renderer)
        cloth->frame_renderer = frame_renderer_create(world, false);
    sim_positions(cloth->sim, cloth->positions);
    const Image *image =
        cloth->frame_renderer
            ? frame_renderer_draw(cloth->frame_renderer, (Snapshot){cloth->positions, cloth->time},
                                  &cloth->exec)
            : NULL;
    if (!image)
        report_no_memory(&cloth->report);
    for (size_t i = 0; image && i < pixels; i++) {
        rgba[4 * i + 3] = UINT8_MAX;
        memcpy(rgba + 4 * i, image->pixels + i * (size_t)image->channels, (size_t)image->channels);
    }
    return finish(cloth);
}
