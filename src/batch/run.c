// The frame loop.
//
// Each lane takes one frame from start to end: it simulates up to the frame, draws it, encodes it
// and writes it. Lanes take turns to simulate and to write, and overlap in everything else, so
// memory depends on the number of lanes and never on the number of frames.
#include "base/cpu.h"
#include "batch/output.h"
#include "world/painter.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <xxhash.h>

enum {
    MAX_FRAMES = 100000000,
    LANE_BUDGET = 128 << 20, // bytes for all lanes, if there are more than two
    LANE_PIXEL_BYTES = 8,    // estimates of what a lane holds
    LANE_POINT_BYTES = 100,
    SLICE_UPDATES = 2000000, // of points, between looks at the watcher and at idle cores
};

// Cloth is at rest once no point has been faster than this at any frame for this long.
static const double REST_SPEED = 0.002; // m/s
static const double REST_SECONDS = 0.25;

typedef struct {
    const World *world;
    const RunOptions *options;
    atomic_int drawing_threads;
    atomic_bool stopped; // by a failure to draw or write

    pthread_mutex_t simulating; // guards this group
    Sim *sim;
    Machine sim_machine;
    Report sim_report;
    int frames_taken;
    int64_t last_moved; // step
    bool finished;
    bool at_rest, interrupted;

    pthread_mutex_t writing; // guards this group
    pthread_cond_t turn_changed;
    int turn; // the frame to be written next
    int frames_written;
    Output *output;
    Report *report;
} Run;

typedef struct {
    Painter *painter;
    Frame frame;
    int threads; // for drawing this frame
    double render_seconds, encode_seconds;
} Lane;

static int idle_threads(const Run *run) {
    return max_int(1, run->options->machine.threads - run->drawing_threads);
}

// Returns false if the run ends on the way.
static bool advance_to(Run *run, int64_t target) {
    const RunOptions *options = run->options;
    int64_t slice =
        1 + SLICE_UPDATES / ((int64_t)run->world->cloth.vertex_count * run->world->substeps);
    for (int64_t done; (done = sim_steps_done(run->sim)) < target;) {
        run->interrupted = !options->watcher(options->watcher_context, done);
        run->sim_machine.threads = idle_threads(run);
        if (run->interrupted || run->stopped ||
            !sim_advance(run->sim, slice < target - done ? slice : target - done, &run->sim_machine,
                         &run->sim_report))
            return false;
    }
    return true;
}

// Simulates up to the next frame that is to be written, and measures it.
static bool reach_next_frame(Run *run, Frame *frame) {
    const RunOptions *options = run->options;
    int64_t interval = run->world->scene.simulation.steps_per_frame;
    if (options->last_only && !options->until_rest)
        interval = options->steps;
    do {
        int64_t step =
            sim_steps_done(run->sim) + (run->frames_taken > 0 || options->last_only ? interval : 0);
        step = step < options->steps ? step : options->steps;
        if (!advance_to(run, step))
            return false;
        frame->step = step;
        frame->measures = sim_measure(run->sim, options->machine.isa);
        if (frame->measures.max_speed > REST_SPEED)
            run->last_moved = step;
        run->at_rest =
            options->until_rest && world_time(run->world, step - run->last_moved) >= REST_SECONDS;
        run->finished = run->at_rest || step == options->steps;
    } while (options->last_only && !run->finished);
    return true;
}

static bool take_frame(Run *run, Lane *lane, int lane_count) {
    pthread_mutex_lock(&run->simulating);
    bool taken = !run->finished && reach_next_frame(run, &lane->frame);
    if (taken) {
        lane->frame.number = run->frames_taken++;
        sim_positions(run->sim, lane->frame.positions);
        lane->threads =
            run->finished ? idle_threads(run) : run->options->machine.threads / lane_count;
        run->drawing_threads += lane->threads;
    } else {
        run->finished = true;
    }
    pthread_mutex_unlock(&run->simulating);
    return taken;
}

// Returns false if memory ran out.
static bool draw_frame(const Run *run, Lane *lane) {
    Frame *frame = &lane->frame;
    if (!lane->painter)
        lane->painter = painter_create(run->world);
    Machine machine = {.isa = run->options->machine.isa, .threads = lane->threads};
    const Image *image =
        lane->painter ? painter_draw(lane->painter, frame->positions, &machine) : NULL;
    lane->render_seconds += machine.cpu_seconds;
    if (!image)
        return false;
    double start = cpu_thread_time();
    frame->pixel_hash = XXH3_64bits(image->pixels, image_size(image));
    frame->png = image_encode_png(image);
    lane->encode_seconds += cpu_thread_time() - start;
    return frame->png.data != NULL;
}

static void write_in_turn(Run *run, Lane *lane, bool drawn) {
    pthread_mutex_lock(&run->writing);
    while (run->turn != lane->frame.number)
        pthread_cond_wait(&run->turn_changed, &run->writing);
    if (!run->stopped) {
        run->stopped = !(drawn ? output_add(run->output, &lane->frame, run->report)
                               : report_no_memory(run->report));
        run->frames_written += !run->stopped;
    }
    run->turn++;
    pthread_cond_broadcast(&run->turn_changed);
    pthread_mutex_unlock(&run->writing);
    free(lane->frame.png.data);
    lane->frame.png = (Bytes){0};
}

typedef struct {
    Run *run;
    Lane *lanes;
} Lanes;

static void lane_job(void *context, const Worker *worker) {
    Run *run = ((Lanes *)context)->run;
    Lane *lane = &((Lanes *)context)->lanes[worker->index];
    size_t bytes = (size_t)run->world->cloth.vertex_count * sizeof(Float3);
    while (take_frame(run, lane, worker->count)) {
        lane->frame.geometry_hash = XXH3_64bits(lane->frame.positions, bytes);
        bool drawn = !run->options->pictures || draw_frame(run, lane);
        run->drawing_threads -= lane->threads;
        write_in_turn(run, lane, drawn);
    }
}

static int count_lanes(const World *world, const RunOptions *options) {
    double bytes = (double)LANE_PIXEL_BYTES * world->looks.width * world->looks.height +
                   (double)LANE_POINT_BYTES * world->cloth.vertex_count;
    double lanes = options->pictures ? fmax(2, LANE_BUDGET / bytes) : 1;
    return (int)fmin(lanes,
                     fmin(options->machine.threads, (double)run_planned_frames(world, options)));
}

static void run_lanes(Run *run, Lane *lanes, int lane_count, RunResult *result) {
    omp_set_max_active_levels(omp_get_active_level() + 2); // a lane has teams of its own
    Machine machine = run->options->machine;
    team_run(&machine, lane_count, lane_job, &(Lanes){run, lanes});
    if (!run->stopped)
        report_append(run->report, &run->sim_report);
    *result = (RunResult){
        .steps = sim_steps_done(run->sim),
        .frames = run->frames_written,
        .at_rest = run->at_rest,
        .interrupted = run->interrupted,
        .simulate_seconds = run->sim_machine.cpu_seconds,
    };
    for (int i = 0; i < lane_count; i++) {
        result->render_seconds += lanes[i].render_seconds;
        result->encode_seconds += lanes[i].encode_seconds;
        painter_destroy(lanes[i].painter);
    }
}

RunResult run_world(const World *world, const RunOptions *options, Report *report) {
    RunResult result = {0};
    if (run_planned_frames(world, options) > MAX_FRAMES) {
        report_error(
            report, STATUS_BAD_INPUT,
            "the run would pass the limit of %d frames; shorten it, lower --fps or use --last",
            MAX_FRAMES);
        return result;
    }
    Run run = {
        .world = world,
        .options = options,
        .simulating = PTHREAD_MUTEX_INITIALIZER,
        .sim = sim_create(&world->physics),
        .sim_machine = {.isa = options->machine.isa},
        .writing = PTHREAD_MUTEX_INITIALIZER,
        .turn_changed = PTHREAD_COND_INITIALIZER,
        .report = report,
    };
    Arena arena = {0};
    int lane_count = count_lanes(world, options);
    Lane *lanes = ARENA_NEW(&arena, Lane, lane_count);
    for (int i = 0; lanes && i < lane_count; i++)
        lanes[i].frame.positions = ARENA_NEW(&arena, Float3, world->cloth.vertex_count);
    if (!run.sim || arena.failed)
        report_no_memory(report);
    else
        run.output = output_open(world, options, report);
    if (run.output) {
        run_lanes(&run, lanes, lane_count, &result);
        output_close(run.output, result.interrupted, report);
    }
    sim_destroy(run.sim);
    arena_free(&arena);
    return result;
}
