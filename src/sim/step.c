// Every worker of the team runs this same code, and the stages share out their work.
#include "sim/step.h"

#include "base/cpu.h"
#include "sim/interpolation.h"
#include "sim/sleep.h"

static const double STRETCH_INTERVAL = 0.02; // s between looks for overstretch

typedef struct {
    Sim *sim;
    Island *island;
    CollisionStep step;
    Isa isa;
    const Worker *worker;
    double lap; // the wall time at which the last stage ended
} StepContext;

// Charges the time since the last stage to this one.
static void record(StepContext *context, Stage stage, int64_t count) {
    if (context->worker->index != 0)
        return;
    double now = cpu_wall_time();
    context->sim->profile.seconds[stage] += now - context->lap;
    context->sim->profile.counts[stage] += count;
    context->lap = now;
}

// Poses pins and colliders, and finds each vertex's collider planes.
static void begin_cloths(StepContext *context) {
    for (int i = 0; i < context->island->cloth_count; i++) {
        Cloth *cloth = context->island->cloths[i];
        if (cloth->def->model->begin_collision_step && !cloth->is_asleep)
            cloth->def->model->begin_collision_step(cloth, context->step, context->isa,
                                                    context->worker);
    }
    record(context, STAGE_COLLIDER_PLANES, 1);
}

// The broad phase and the narrow phase. Returns the number of constraints.
static int detect_contacts(StepContext *context, Contact *contact) {
    int points = contact_find_candidates(contact, context->step, context->isa, context->worker);
    record(context, STAGE_BROAD_PHASE, points);
    int constraints = contact_find_constraints(contact, context->isa, context->worker);
    if (context->worker->index == 0) {
        context->sim->candidate_count = broad_phase_candidate_count(&contact->broad_phase);
        record(context, STAGE_NARROW_PHASE, context->sim->candidate_count);
    }
    return constraints;
}

static void solve_contacts(StepContext *context, Contact *contact, int constraints) {
    contact_solver_solve(&contact->solver, &contact->surfaces, context->isa, context->worker);
    record(context, STAGE_CONTACT_SOLVER, constraints);
}

// Takes the substeps of one of the parts that a tick is cut into: internal forces, Verlet
// integration, and each vertex's collider planes.
static void integrate(StepContext *context, int part, int parts_per_tick) {
    int64_t updates = 0;
    for (int i = 0; i < context->island->cloth_count; i++) {
        Cloth *cloth = context->island->cloths[i];
        int count = cloth->def->rates.substeps;
        Range substeps = {count * part / parts_per_tick, count * (part + 1) / parts_per_tick};
        if (cloth->is_asleep || substeps.end == substeps.begin)
            continue;
        cloth->def->model->take_substeps(cloth, context->step, substeps, context->isa,
                                         context->worker);
        updates += (int64_t)cloth->def->mesh.vertex_count * (substeps.end - substeps.begin);
    }
    record(context, STAGE_INTEGRATE, updates);
}

// Brings the particles' positions up to date. Returns whether all of them are finite.
static bool commit_positions(StepContext *context) {
    bool finite = true;
    for (int i = 0; i < context->island->cloth_count; i++) {
        Cloth *cloth = context->island->cloths[i];
        if (cloth->def->model->end_collision_step && !cloth->is_asleep) {
            cloth->def->model->end_collision_step(cloth, context->isa, context->worker);
            record(context, STAGE_INTEGRATE, 0);
        }
        finite &= !cloth->diverged;
    }
    return finite;
}

static void prevent_crossings(StepContext *context, Contact *contact) {
    int per_step = island_rates(context->island)->ticks_per_step;
    int64_t step = (context->island->tick + per_step - 1) / per_step;
    record(context, STAGE_IMPACTS,
           contact_resolve_impacts(contact, step, context->isa, context->worker));
    record(context, STAGE_INTERSECTIONS,
           contact_track_intersections(contact, step, context->isa, context->worker));
}

// Returns false if some position is not finite.
static bool take_collision_step(StepContext *context) {
    Contact *contact = context->island->contact;
    begin_cloths(context);
    int constraints = contact ? detect_contacts(context, contact) : 0;
    int passes = constraints > 0 ? contact->solver.passes_per_tick : 1;
    for (int pass = 0; pass < passes * context->step.ticks; pass++) {
        if (constraints > 0)
            solve_contacts(context, contact, constraints);
        integrate(context, pass, passes);
    }
    if (contact)
        contact_solver_finish(&contact->solver, &contact->surfaces, context->worker);
    if (!commit_positions(context))
        return false;
    if (contact)
        prevent_crossings(context, contact);
    return true;
}

// Full collision steps are counted from each frame, and the last is cut short to end at the next.
// Contact may divide one into shorter steps.
static CollisionStep collision_step_from(int64_t tick, const Sim *sim, const Island *island) {
    const Rates *rates = island_rates(island);
    int64_t frame = island_tick_at(island, sim->def->timing.steps_per_frame);
    int in_frame = (int)(tick % frame);
    int ticks =
        min_int(rates->collision_ticks - in_frame % rates->collision_ticks, (int)frame - in_frame);
    if (island->contact)
        ticks = ceil_div(ticks, ceil_div(ticks, island->contact->max_ticks));
    return (CollisionStep){tick, ticks, (double)tick * rates->tick_seconds,
                           (double)(tick + ticks) * rates->tick_seconds};
}

// Worker 0's part of starting a collision step. Returns whether any cloth is awake.
static bool start_collision_step(const StepContext *context, int64_t last_step) {
    Sim *sim = context->sim;
    Island *island = context->island;
    bool is_awake = !island->cloths[0]->def->may_sleep || sleep_update(sim, island, context->step);
    if (is_awake && island->contact)
        sim->crossings = -1;
    else if (island->contact)
        sim->candidate_count = 0;
    island->last_tick = context->step.first_tick;
    island->tick = island->last_tick + context->step.ticks;
    if (island->tick > island_tick_at(island, last_step))
        interpolation_keep_start(sim, island);
    return is_awake;
}

static bool step_island(StepContext *context, int64_t step, int64_t last_step) {
    const Worker *worker = context->worker;
    for (int64_t tick = context->island->tick; tick < island_tick_at(context->island, step);
         tick += context->step.ticks) {
        context->step = collision_step_from(tick, context->sim, context->island);
        team_barrier(worker); // all have read the island before it changes
        if (team_sum(worker, worker->index == 0 && start_collision_step(context, last_step)) &&
            !take_collision_step(context))
            return false;
    }
    return true;
}

// Notes the first cloth that is past its tearing strain, if a look is due at this step.
static void check_stretch(Sim *sim) {
    if (sim->steps % (int64_t)ceil(STRETCH_INTERVAL / sim->def->timing.step_seconds) != 0)
        return;
    for (int i = 0; i < sim->def->cloth_count && sim->overstretch.step == 0; i++) {
        const Cloth *cloth = sim->cloths[i];
        double limit = cloth->is_asleep ? INFINITY : cloth->def->model->tearing_strain(cloth);
        EdgeStrain max = isfinite(limit) ? cloth_max_edge_strain(cloth) : (EdgeStrain){0};
        if (max.strain > limit && isfinite(max.strain))
            sim->overstretch = (Overstretch){sim->steps, i, max.strain,
                                             vec3_from(cloth_position(cloth, max.vertex))};
    }
}

void sim_step(Sim *sim, int64_t step, int64_t last_step, Isa isa, const Worker *worker) {
    StepContext context = {.sim = sim, .isa = isa, .worker = worker, .lap = cpu_wall_time()};
    bool finite = true;
    for (int i = 0; i < sim->island_count && finite; i++) {
        context.island = &sim->islands[i];
        finite = step_island(&context, step, last_step);
    }
    if (worker->index == 0) {
        sim->steps = step;
        check_stretch(sim);
    }
}
