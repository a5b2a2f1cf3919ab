// The step loop. A step is one or more collision steps, and each of those is one or more substeps.
// Every worker of the team runs this same code, and the stages share out their work.
#include "base/cpu.h"
#include "sim/internal.h"

typedef struct {
    int64_t step; // counted from 1
    Isa isa;
    const Worker *worker;
    SimProfile *profile; // NULL but for worker 0
    double lap;          // the wall time at which the last stage ended
} Stepper;

// Charges the time since the last stage to this one.
static void record(Stepper *stepper, Stage stage, int64_t count) {
    if (!stepper->profile)
        return;
    double now = cpu_wall_time();
    stepper->profile->seconds[stage] += now - stepper->lap;
    stepper->profile->counts[stage] += count;
    stepper->lap = now;
}

// Poses pins and colliders, and works out the forces that hold for a whole collision step.
static void apply_slow_forces(Stepper *stepper, const Island *island, double time) {
    for (int i = 0; i < island->cloth_count; i++) {
        Cloth *cloth = island->cloths[i];
        if (cloth->def->model->begin_collision_step) {
            cloth->def->model->begin_collision_step(cloth, time, stepper->isa, stepper->worker);
            record(stepper, STAGE_SLOW_FORCES, 1);
        }
    }
}

// The broad phase and the narrow phase. Returns the number of constraints to worker 0.
static int detect_contacts(Stepper *stepper, Contact *contact, double end_time) {
    int lists = contact_find_candidates(contact, end_time, stepper->isa, stepper->worker);
    record(stepper, STAGE_BROAD_PHASE, lists);
    int constraints = contact_find_constraints(contact, stepper->isa, stepper->worker);
    if (stepper->profile)
        record(stepper, STAGE_NARROW_PHASE, broad_phase_candidate_count(&contact->broad_phase));
    return constraints;
}

// Takes substeps: internal forces, Verlet integration, and each vertex's collider planes.
static void integrate(Stepper *stepper, const Island *island, int substeps, double time) {
    int64_t vertices = 0;
    for (int i = 0; i < island->cloth_count; i++) {
        Cloth *cloth = island->cloths[i];
        cloth->def->model->take_substeps(cloth, substeps, time, stepper->isa, stepper->worker);
        vertices += cloth->def->mesh.vertex_count;
    }
    record(stepper, STAGE_INTEGRATE, vertices * substeps);
}

// Corrects the substep that was just taken, and warm starts the next.
static void solve_contacts(Stepper *stepper, Contact *contact, int constraints, bool is_last) {
    if (stepper->worker->index == 0) {
        contact_solver_solve(&contact->solver, &contact->surfaces);
        if (is_last)
            contact_solver_store_impulses(&contact->solver);
        else
            contact_solver_warm_start(&contact->solver, &contact->surfaces);
    }
    team_barrier(stepper->worker);
    record(stepper, STAGE_CONTACT_SOLVER, constraints);
}

// Brings the particles' positions up to date. Returns whether all of them are finite.
static bool commit_positions(Stepper *stepper, const Island *island) {
    bool finite = true;
    for (int i = 0; i < island->cloth_count; i++) {
        Cloth *cloth = island->cloths[i];
        if (cloth->def->model->end_collision_step) {
            cloth->def->model->end_collision_step(cloth, stepper->isa, stepper->worker);
            record(stepper, STAGE_INTEGRATE, 0);
        }
        finite &= !cloth->diverged;
    }
    return finite;
}

static void resolve_impacts(Stepper *stepper, Contact *contact) {
    int impacts = contact_resolve_impacts(contact, stepper->step, stepper->isa, stepper->worker);
    record(stepper, STAGE_IMPACTS, impacts);
}

static void track_intersections(Stepper *stepper, Contact *contact) {
    if (stepper->worker->index == 0)
        record(stepper, STAGE_INTERSECTIONS,
               contact_track_intersections(contact, stepper->step, stepper->isa));
    team_barrier(stepper->worker);
}

// Returns false if some position is not finite.
static bool take_collision_step(Stepper *stepper, const Island *island, double time,
                                double end_time) {
    Contact *contact = island->contact;
    int substeps = island->cloths[0]->def->substepping.substeps;
    double substep_seconds = island->cloths[0]->substep_seconds;

    apply_slow_forces(stepper, island, time);
    int constraints = contact ? detect_contacts(stepper, contact, end_time) : 0;
    // With no constraint to solve between them, the substeps are taken in one sweep of the bands.
    int together = contact && contact->solver.active.count > 0 ? 1 : substeps;
    for (int i = 0; i < substeps; i += together) {
        integrate(stepper, island, together, time + i * substep_seconds);
        if (contact)
            solve_contacts(stepper, contact, constraints, i + together == substeps);
    }
    if (!commit_positions(stepper, island))
        return false;
    if (contact)
        resolve_impacts(stepper, contact);
    return true;
}

void sim_step(Sim *sim, int64_t steps_done, Isa isa, const Worker *worker) {
    Stepper stepper = {steps_done + 1, isa, worker, worker->index == 0 ? &sim->profile : NULL,
                       cpu_wall_time()};
    double seconds = sim->def->step_seconds;
    for (const Island *island = sim->islands; island < sim->islands + sim->island_count; island++) {
        int count = island->cloths[0]->def->substepping.collision_steps;
        for (int i = 0; i < count; i++) {
            if (!take_collision_step(&stepper, island,
                                     ((double)steps_done + (double)i / count) * seconds,
                                     ((double)steps_done + (double)(i + 1) / count) * seconds))
                return;
        }
        if (island->contact)
            track_intersections(&stepper, island->contact);
    }
}
