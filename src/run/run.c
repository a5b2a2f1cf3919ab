// The frame loop.
//
// Each carrier takes one frame from start to end: it simulates up to the frame, draws it, encodes
// it and writes it. Carriers take turns to simulate and to write, and overlap in everything else,
// so memory depends on the number of carriers and never on the number of frames.
#include "base/cpu.h"
#include "export/video.h"
#include "run/output.h"
#include "store/seal.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <xxhash.h>

enum {
    MAX_FRAMES = 100000000,
    WORKER_BUDGET = 128 << 20, // bytes for all carriers, if there are more than two
    WORKER_PIXEL_BYTES = 8,    // estimates of what a carrier holds
    WORKER_PASS_BYTES = 36,
    WORKER_POINT_BYTES = 100,
    SLICE_UPDATES = 2000000, // of points, between looks at the watcher and at idle cores
    CONTACT_COST = 30,       // updates that a point of a crowded surface may count as
};

// Cloth is at rest once no point has been faster than this at any frame for this long.
static const double REST_SPEED = 0.002; // m/s
static const double REST_SECONDS = 0.25;

static const double MIN_IN_VIEW = 0.95; // of the points; a corner may swing out unremarked

typedef struct {
    const World *world;
    const RunOptions *options;
    Folder folder;
    int64_t steps;
    atomic_int drawing_threads;
    atomic_bool stopped; // by a failure to draw or write

    pthread_mutex_t simulating; // guards this group
    Sim *sim;
    ExecContext sim_exec;
    Report sim_report;
    int64_t next_look;      // the step at which the cloth is to be measured next
    double next_checkpoint; // wall time
    int frames_taken;
    int poses_taken;
    Incidents incidents;
    bool left_view;
    int64_t last_moved; // step
    Float3 *earlier;    // as in a Checkpoint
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
    FrameRenderer *frame_renderer;
    Frame frame;
    Float3 *earlier; // the positions that its flow leads back to; NULL if it has none
    int threads;     // for drawing this frame
    double render_seconds, encode_seconds;
} FrameWorker;

int64_t run_steps(const World *world, const RunOptions *options) {
    if (options->steps >= 0)
        return options->steps;
    return world_steps(world,
                       options->seconds < 0 ? world->scene.simulation.seconds : options->seconds);
}

int64_t run_planned_frames(const World *world, const RunOptions *options) {
    int64_t interval = world->scene.simulation.steps_per_frame;
    return options->last_only ? 1 : 1 + (run_steps(world, options) + interval - 1) / interval;
}

// Stillness before the last release or keyframe does not count.
bool run_has_rested(const World *world, int64_t last_moved, int64_t step) {
    return world_time(world, step - last_moved) >= REST_SECONDS &&
           world_time(world, step) >= world->last_event + REST_SECONDS;
}

bool run_check_limits(const World *world, const RunOptions *options, Report *report) {
    if (has_pass(options->outputs.passes, PASS_MASK) &&
        world->draw_list.item_count > MAX_MASK_ITEMS)
        return report_error(
            report, STATUS_BAD_INPUT,
            "--passes mask: the scene has %d cloths and colliders, and the limit is %d",
            world->draw_list.item_count, MAX_MASK_ITEMS);
    return run_planned_frames(world, options) <= MAX_FRAMES ||
           report_error(
               report, STATUS_BAD_INPUT,
               "the run would pass the limit of %d frames; shorten it, lower --fps or use --last",
               MAX_FRAMES);
}

static bool paints(const RunOptions *options) {
    return options->outputs.pictures || options->video;
}
static bool draws(const RunOptions *options) { return paints(options) || options->outputs.passes; }

static size_t pose_size(const World *world) {
    return (size_t)world->cloth.vertex_count * sizeof(Float3);
}

// The step of the last frame before this step, whether or not that frame is written.
static int64_t frame_before(const World *world, int64_t step) {
    return step == 0 ? 0 : step - 1 - (step - 1) % world->scene.simulation.steps_per_frame;
}

// Fills in the poses that are due by this step.
static void take_poses(Run *run, int64_t step) {
    for (; run->poses_taken < run->options->pose_count &&
           run->options->poses[run->poses_taken].step <= step;
         run->poses_taken++) {
        Pose *pose = &run->options->poses[run->poses_taken];
        pose->step = sim_steps_done(run->sim);
        sim_positions(run->sim, pose->positions);
    }
}

static int idle_threads(const Run *run) {
    return max_int(1, run->options->exec.threads - run->drawing_threads);
}

// For the carrier that is simulating. It waits until the frames before this step are written.
// Only a run that is long, interrupted or resumed pays for syncing to the disk.
static void keep_checkpoint(Run *run, bool durable) {
    pthread_mutex_lock(&run->writing);
    while (run->turn != run->frames_taken)
        pthread_cond_wait(&run->turn_changed, &run->writing);
    Checkpoint checkpoint = {sim_steps_done(run->sim), run->last_moved, run->incidents,
                             .earlier = run->earlier};
    run->folder.durable |= durable && checkpoint.step > 0;
    if (!run->stopped)
        run->stopped = !checkpoint_write(&checkpoint, run->sim, run->world, run->options,
                                         &run->folder, run->report);
    pthread_mutex_unlock(&run->writing);
    run->next_checkpoint = cpu_wall_time() + run->options->checkpoint_seconds;
}

// Keeps the positions if this is a frame's step, and returns a stop that passes no such step.
static int64_t keep_earlier(Run *run, int64_t step, int64_t stop) {
    int64_t interval = run->world->scene.simulation.steps_per_frame;
    if (step % interval == 0)
        sim_positions(run->sim, run->earlier);
    int64_t next = step - step % interval + interval;
    return next < stop ? next : stop;
}

// Returns false if the run ends on the way.
static bool advance_to(Run *run, int64_t target) {
    const RunOptions *options = run->options;
    int64_t slice =
        1 + SLICE_UPDATES / ((int64_t)run->world->cloth.vertex_count * run->world->substeps *
                             (run->world->physics.contact_steps > 0 ? CONTACT_COST : 1));
    for (int64_t done; (done = sim_steps_done(run->sim)) < target;) {
        run->interrupted = !options->watcher(options->watcher_context, done);
        if (cpu_wall_time() >= run->next_checkpoint)
            keep_checkpoint(run, true);
        run->sim_exec.threads = idle_threads(run);
        take_poses(run, done);
        int64_t stop = done + slice < target ? done + slice : target;
        if (run->poses_taken < options->pose_count && options->poses[run->poses_taken].step < stop)
            stop = options->poses[run->poses_taken].step;
        if (run->interrupted || run->stopped)
            return false;
        if (run->earlier)
            stop = keep_earlier(run, done, stop);
        if (!sim_advance(run->sim, stop - done, &run->sim_exec, &run->sim_report) ||
            !incidents_check(&run->incidents, run->world, run->sim, options->strict,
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
        run->next_look = run->steps;
    do {
        int64_t step = run->next_look < run->steps ? run->next_look : run->steps;
        if (!advance_to(run, step))
            return false;
        run->next_look += interval;
        frame->row.step = step;
        frame->row.measures = sim_measure(run->sim, options->exec.isa);
        bool moving = frame->row.measures.max_speed > REST_SPEED;
        // A longer run would look at no other steps.
        if (options->until_rest && moving && step % interval == 0)
            run->last_moved = step;
        run->at_rest =
            options->until_rest && !moving && run_has_rested(run->world, run->last_moved, step);
        run->finished = run->at_rest || step == run->steps;
    } while (options->last_only && !run->finished);
    return true;
}

static void check_view(Run *run, const Frame *frame) {
    const World *world = run->world;
    if (run->left_view || !world->default_camera || !draws(run->options))
        return;
    double time = world_time(world, frame->row.step);
    DrawList list = world->draw_list;
    list.camera = world_camera(world, time);
    run->left_view =
        render_fraction_in_view(&list, frame->positions, world->cloth.vertex_count) < MIN_IN_VIEW;
    if (run->left_view)
        report_warning(&run->sim_report,
                       "the cloth has left the default camera's view at frame %d (%.3g s); set "
                       "camera.position and camera.target, or catch it with pins or a plane",
                       frame->number, time);
    if (run->left_view && run->options->strict)
        run->finished = !report_strictly(&run->sim_report, STATUS_BAD_INPUT);
}

static bool take_frame(Run *run, FrameWorker *frame_worker, int worker_count) {
    pthread_mutex_lock(&run->simulating);
    bool taken = !run->finished && reach_next_frame(run, &frame_worker->frame);
    if (taken) {
        frame_worker->frame.number = run->frames_taken++;
        sim_positions(run->sim, frame_worker->frame.positions);
        if (run->earlier)
            memcpy(frame_worker->earlier, run->earlier, pose_size(run->world));
        check_view(run, &frame_worker->frame);
        frame_worker->threads =
            run->finished ? idle_threads(run) : run->options->exec.threads / worker_count;
        run->drawing_threads += frame_worker->threads;
    } else {
        run->finished = true;
    }
    pthread_mutex_unlock(&run->simulating);
    return taken;
}

// Each of these returns false if memory ran out.
static bool render_frame(const Run *run, FrameWorker *frame_worker, ExecContext *exec) {
    const RunOptions *options = run->options;
    Frame *frame = &frame_worker->frame;
    Snapshot now = {frame->positions, world_time(run->world, frame->row.step)};
    Snapshot earlier = {frame_worker->earlier,
                        world_time(run->world, frame_before(run->world, frame->row.step))};
    if (paints(options))
        frame->image = frame_renderer_draw(frame_worker->frame_renderer, now, exec);
    if (options->outputs.passes)
        frame->passes = frame_renderer_draw_passes(frame_worker->frame_renderer,
                                                   options->outputs.passes, earlier, now, exec);
    return (frame->image || !paints(options)) && (frame->passes || !options->outputs.passes);
}

static bool draw_frame(const Run *run, FrameWorker *frame_worker) {
    if (!frame_worker->frame_renderer)
        frame_worker->frame_renderer = frame_renderer_create(run->world);
    ExecContext exec = {.isa = run->options->exec.isa, .threads = frame_worker->threads};
    bool ok = frame_worker->frame_renderer && render_frame(run, frame_worker, &exec);
    frame_worker->render_seconds += exec.cpu_seconds;
    double start = cpu_thread_time();
    ok = ok && frame_encode(&frame_worker->frame, run->options->outputs.pictures);
    frame_worker->encode_seconds += cpu_thread_time() - start;
    return ok;
}

static void write_in_turn(Run *run, FrameWorker *frame_worker, bool drawn) {
    pthread_mutex_lock(&run->writing);
    while (run->turn != frame_worker->frame.number)
        pthread_cond_wait(&run->turn_changed, &run->writing);
    if (!run->stopped) {
        run->stopped = !(drawn ? output_add(run->output, &frame_worker->frame, run->report)
                               : report_no_memory(run->report));
        run->frames_written += !run->stopped;
    }
    run->turn++;
    pthread_cond_broadcast(&run->turn_changed);
    pthread_mutex_unlock(&run->writing);
    frame_free_files(&frame_worker->frame);
}

typedef struct {
    Run *run;
    FrameWorker *frame_workers;
} FrameWorkers;

static void frame_worker_main(void *context, const Worker *worker) {
    Run *run = ((FrameWorkers *)context)->run;
    FrameWorker *frame_worker = &((FrameWorkers *)context)->frame_workers[worker->index];

    while (take_frame(run, frame_worker, worker->count)) {
        frame_worker->frame.row.geometry_hash =
            XXH3_64bits(frame_worker->frame.positions, pose_size(run->world));
        bool drawn = !draws(run->options) || draw_frame(run, frame_worker);
        run->drawing_threads -= frame_worker->threads;
        write_in_turn(run, frame_worker, drawn);
    }
}

static int count_frame_workers(const World *world, const RunOptions *options) {
    double bytes =
        (double)(WORKER_PIXEL_BYTES + (options->outputs.passes ? WORKER_PASS_BYTES : 0)) *
            world->draw_list.width * world->draw_list.height +
        (double)WORKER_POINT_BYTES * world->cloth.vertex_count;
    double frame_workers = draws(options) ? fmax(2, WORKER_BUDGET / bytes) : 1;
    return (int)fmin(frame_workers,
                     fmin(options->exec.threads, (double)run_planned_frames(world, options)));
}

// Takes the run to its start, and the video too.
static void restore_run(Run *run, const ResumePoint *start) {
    const RunOptions *options = run->options;
    const Checkpoint *checkpoint = &start->checkpoint;
    int64_t interval = run->world->scene.simulation.steps_per_frame;
    run->last_moved = checkpoint->last_moved;
    if (checkpoint->earlier)
        memcpy(run->earlier, checkpoint->earlier, pose_size(run->world));
    else if (run->earlier)
        sim_positions(run->sim, run->earlier);
    run->next_look = (checkpoint->step + interval - 1) / interval * interval;
    run->frames_taken = run->frames_written = run->turn = start->frames;
    if (!checkpoint->state.data)
        keep_checkpoint(run,
                        false); // so that --resume never takes these frames for another scene's
    run->finished = run->stopped;
    for (int i = 0; i < start->frames && options->video && !run->finished; i++) {
        run->interrupted = !options->watcher(options->watcher_context, checkpoint->step);
        run->stopped = !run->interrupted && !output_replay(run->output, run->report);
        run->finished = run->interrupted || run->stopped;
    }
    run->next_checkpoint = cpu_wall_time() + options->checkpoint_seconds;
}

static void run_frame_workers(Run *run, FrameWorker *frame_workers, int worker_count,
                              RunResult *result) {
    omp_set_max_active_levels(omp_get_active_level() + 2); // a carrier has teams of its own
    ExecContext exec = run->options->exec;
    team_run(&exec, worker_count, frame_worker_main, &(FrameWorkers){run, frame_workers});
    take_poses(run, INT64_MAX);
    if (!run->stopped)
        report_append(run->report, &run->sim_report);
    if (!run->sim_report.errors)
        keep_checkpoint(run, run->interrupted);
    *result = (RunResult){
        .first_step = result->first_step,
        .replaced = result->replaced,
        .steps = sim_steps_done(run->sim),
        .frames = run->frames_written,
        .reached_end =
            run->at_rest || (sim_steps_done(run->sim) == run->steps && !run->sim_report.errors),
        .at_rest = run->at_rest,
        .interrupted = run->interrupted,
        .simulate_seconds = run->sim_exec.cpu_seconds,
    };
    for (int i = 0; i < worker_count; i++) {
        result->render_seconds += frame_workers[i].render_seconds;
        result->encode_seconds += frame_workers[i].encode_seconds;
        frame_renderer_destroy(frame_workers[i].frame_renderer);
    }
}

// A resumed run gives the warnings of its earlier part again, as an unbroken run would have.
static bool restore(Run *run, const Checkpoint *checkpoint) {
    bool ok = checkpoint_restore(checkpoint, run->sim, &run->folder, run->report);
    for (IncidentKind kind = 0; kind < INCIDENT_KINDS && ok; kind++)
        ok = incidents_add(&run->incidents, kind, checkpoint->incidents.warnings[kind],
                           run->options->strict, run->report);
    run->folder.durable = checkpoint->step > 0;
    return ok;
}

// False on failure.
static bool open_output(Run *run, RunResult *result) {
    const RunOptions *options = run->options;
    Arena arena = {0};
    Occupant occupant = {0};
    ResumePoint start = {0};
    bool ok = folder_open(&run->folder, options->folder, run->report) &&
              occupant_read(&occupant, &run->folder, options->inputs, run->report) &&
              resume_find_start(&start, &occupant, run->world, options, &arena, run->report) &&
              restore(run, &start.checkpoint);
    bool replaces = ok && !start.checkpoint.state.data && occupant_has_frames(&occupant);
    run->output = ok ? output_open(run->world, options, &occupant, &start, run->report) : NULL;
    if (run->output) {
        restore_run(run, &start);
        result->first_step = start.checkpoint.step;
        result->replaced = replaces;
    }
    occupant_free(&occupant);
    arena_free(&arena);
    return run->output != NULL;
}

RunResult run_world(const World *world, const RunOptions *options, Report *report) {
    RunResult result = {0};
    if (!run_check_limits(world, options, report) ||
        (options->video && !(video_check(options->video, report) &&
                             inputs_check_path(options->inputs, options->video, report) &&
                             file_check_replaceable(options->video, options->force, report))))
        return result;
    Run run = {
        .world = world,
        .options = options,
        .folder = {.descriptor = -1},
        .steps = run_steps(world, options),
        .simulating = PTHREAD_MUTEX_INITIALIZER,
        .sim = sim_create(&world->physics),
        .sim_exec = {.isa = options->exec.isa},
        .writing = PTHREAD_MUTEX_INITIALIZER,
        .turn_changed = PTHREAD_COND_INITIALIZER,
        .report = report,
    };
    Arena arena = {0};
    int worker_count = count_frame_workers(world, options);
    FrameWorker *frame_workers = ARENA_NEW(&arena, FrameWorker, worker_count);
    int points = world->cloth.vertex_count;
    run.earlier =
        has_pass(options->outputs.passes, PASS_FLOW) ? ARENA_NEW(&arena, Float3, points) : NULL;
    for (int i = 0; frame_workers && i < worker_count; i++) {
        frame_workers[i].frame.positions = ARENA_NEW(&arena, Float3, points);
        frame_workers[i].earlier = run.earlier ? ARENA_NEW(&arena, Float3, points) : NULL;
    }
    if (!run.sim || arena.failed)
        report_no_memory(report);
    else if (open_output(&run, &result)) {
        run_frame_workers(&run, frame_workers, worker_count, &result);
        output_close(run.output, result.interrupted, report);
    }
    result.busy = run.folder.busy;
    folder_close(&run.folder);
    sim_destroy(run.sim);
    arena_free(&arena);
    return result;
}
