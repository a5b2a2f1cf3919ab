// Every worker of the team runs this same code, and the stages share out their work.
#include "sim/step.h"

#include "base/cpu.h"

static const double STRETCH_INTERVAL = 0.02; // s between looks for overstretch

typedef struct {
    int64_t step; // counted from 1
    Isa isa;
    const Worker *worker;
    SimProfile *profile; // NULL but for worker 0
    double lap;          // the wall time at which the last stage ended
} StepContext;

// Charges the time since the last stage to this one.
static void record(StepContext *context, Stage stage, int64_t count) {
    if (!context->profile)
        return;
    double now = cpu_wall_time();
    context->profile->seconds[stage] += now - context->lap;
    context->profile->counts[stage] += count;
    context->lap = now;
}

// Poses pins and colliders, and works out the forces that hold for a whole collision step.
static void apply_slow_forces(StepContext *context, const Island *island, double time) {
    for (int i = 0; i < island->cloth_count; i++) {
        Cloth *cloth = island->cloths[i];
        if (cloth->def->model->begin_collision_step)
            cloth->def->model->begin_collision_step(cloth, time, context->isa, context->worker);
    }
    record(context, STAGE_SLOW_FORCES, 1);
}

// The broad phase and the narrow phase. Returns the number of constraints to worker 0.
static int detect_contacts(StepContext *context, Contact *contact, double end_time) {
    int rebuilds = contact_find_candidates(contact, end_time, context->isa, context->worker);
    record(context, STAGE_BROAD_PHASE, rebuilds);
    int constraints = contact_find_constraints(contact, context->isa, context->worker);
    if (context->profile)
        record(context, STAGE_NARROW_PHASE, broad_phase_candidate_count(&contact->broad_phase));
    return constraints;
}

// Takes substeps: internal forces, Verlet integration, and each vertex's collider planes.
static void integrate(StepContext *context, const Island *island, int substeps, double time) {
    int64_t vertices = 0;
    for (int i = 0; i < island->cloth_count; i++) {
        Cloth *cloth = island->cloths[i];
        cloth->def->model->take_substeps(cloth, substeps, time, context->isa, context->worker);
        vertices += cloth->def->mesh.vertex_count;
    }
    record(context, STAGE_INTEGRATE, vertices * substeps);
}

// Corrects the substep that was just taken, and warm starts the next.
static void solve_contacts(StepContext *context, Contact *contact, int constraints, bool is_last) {
    if (context->worker->index == 0) {
        contact_solver_solve(&contact->solver, &contact->surfaces);
        if (is_last)
            contact_solver_store_impulses(&contact->solver);
        else
            contact_solver_warm_start(&contact->solver, &contact->surfaces);
    }
    team_barrier(context->worker);
    record(context, STAGE_CONTACT_SOLVER, constraints);
}

// Brings the particles' positions up to date. Returns whether all of them are finite.
static bool commit_positions(StepContext *context, const Island *island) {
    bool finite = true;
    for (int i = 0; i < island->cloth_count; i++) {
        Cloth *cloth = island->cloths[i];
        if (cloth->def->model->end_collision_step) {
            cloth->def->model->end_collision_step(cloth, context->isa, context->worker);
            record(context, STAGE_INTEGRATE, 0);
        }
        finite &= !cloth->diverged;
    }
    return finite;
}

static void resolve_impacts(StepContext *context, Contact *contact) {
    int impacts = contact_resolve_impacts(contact, context->step, context->isa, context->worker);
    record(context, STAGE_IMPACTS, impacts);
}

static void track_intersections(StepContext *context, Contact *contact) {
    if (context->worker->index == 0)
        record(context, STAGE_INTERSECTIONS,
               contact_track_intersections(contact, context->step, context->isa));
    team_barrier(context->worker);
}

// Returns false if some position is not finite.
static bool take_collision_step(StepContext *context, const Island *island, double time,
                                double end_time) {
    Contact *contact = island->contact;
    int substeps = island->cloths[0]->def->substepping.substeps;
    double substep_seconds = island->cloths[0]->substep_seconds;

    apply_slow_forces(context, island, time);
    int constraints = contact ? detect_contacts(context, contact, end_time) : 0;
    // With no constraint to solve between them, the substeps are taken in one sweep of the bands.
    int together = contact && contact->solver.active.count > 0 ? 1 : substeps;
    for (int i = 0; i < substeps; i += together) {
        integrate(context, island, together, time + i * substep_seconds);
        if (contact)
            solve_contacts(context, contact, constraints, i + together == substeps);
    }
    if (!commit_positions(context, island))
        return false;
    if (contact)
        resolve_impacts(context, contact);
    return true;
}

// Notes the first cloth that is past its tearing strain, if a look is due at this step.
static void check_stretch(Sim *sim) {
    if (sim->steps % (int64_t)ceil(STRETCH_INTERVAL / sim->def->step_seconds) != 0)
        return;
    for (int i = 0; i < sim->def->cloth_count && sim->overstretch.step == 0; i++) {
        const Cloth *cloth = sim->cloths[i];
        double limit = cloth->def->model->tearing_strain(cloth);
        EdgeStrain max = isfinite(limit) ? cloth_max_edge_strain(cloth) : (EdgeStrain){0};
        if (max.strain > limit && isfinite(max.strain))
            sim->overstretch = (Overstretch){sim->steps, i, max.strain,
                                             vec3_from(cloth_position(cloth, max.vertex))};
    }
}

static bool step_island(StepContext *context, const Island *island, double step_seconds) {
    double start = (double)(context->step - 1);
    int count = island->cloths[0]->def->substepping.collision_steps;
    for (int i = 0; i < count; i++) {
        if (!take_collision_step(context, island, (start + (double)i / count) * step_seconds,
                                 (start + (double)(i + 1) / count) * step_seconds))
            return false;
    }
    if (island->contact)
        track_intersections(context, island->contact);
    return true;
}

void sim_step(Sim *sim, int64_t steps_done, Isa isa, const Worker *worker) {
    StepContext context = {steps_done + 1, isa, worker, worker->index == 0 ? &sim->profile : NULL,
                           cpu_wall_time()};
    bool finite = true;
    for (int i = 0; i < sim->island_count && finite; i++)
        finite = step_island(&context, &sim->islands[i], sim->def->step_seconds);
    if (worker->index == 0) {
        sim->steps = context.step;
        check_stretch(sim);
    }
}
