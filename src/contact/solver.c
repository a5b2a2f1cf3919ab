#include "contact/solver.h"

#include <string.h>

// A constraint's load is how far its pair would close from one pass to the next without it, as a
// fraction of its offset. Past this, one pass in a tick lets cloth sink in.
static const float MAX_LOAD = 0.35F;

// Piles are calmest with the first rate. Past this load, a new constraint would sink through its
// offset before its average had caught up.
static const float HEAVY_LOAD = 0.1F;
static const float WARM_START_RATE = 0.15F;
static const float LOADED_WARM_START_RATE = 0.3F;

// A cloth that was dressed may start under tension. Its load is unknown until the averages have
// grown, and counts as the greatest for this long.
static const double WARM_UP_SECONDS = 0.02;

bool contact_solver_init(ContactSolver *solver, int task_count, int point_count, Arena *arena) {
    solver->lists = ARENA_NEW(arena, ConstraintList, task_count + 1);
    solver->list_count = solver->lists ? task_count + 1 : 0;
    solver->points = ARENA_NEW(arena, SolverPoint, point_count);
    solver->is_active = ARENA_NEW(arena, atomic_bool, ceil_div(point_count, MAX_LANES));
    return graph_coloring_init(&solver->coloring, point_count, arena);
}

void contact_solver_free(ContactSolver *solver) {
    for (int i = 0; i < solver->list_count; i++)
        constraints_free(&solver->lists[i]);
    graph_coloring_free(&solver->coloring);
}

bool contact_solver_ran_out_of_memory(const ContactSolver *solver) {
    bool failed = solver->out_of_memory;
    for (const ConstraintList *list = solver->lists; list < solver->lists + solver->list_count;
         list++)
        failed |= list->constraints.failed | list->slabs.failed | list->pressed.failed |
                  list->cache.failed;
    return failed;
}

// A flag is read before it is set, so that its cache line is not passed between cores for nothing.
static void activate(const ContactSolver *solver, const ConstraintList *list) {
    for (int i = 0; i < list->constraints.count; i++) {
        for (int k = 0; k < 4; k++) {
            atomic_bool *flag =
                &solver->is_active[(unsigned)list->constraints.items[i].points[k] / MAX_LANES];
            if (!atomic_load_explicit(flag, memory_order_relaxed))
                atomic_store_explicit(flag, true, memory_order_relaxed);
        }
    }
}

static float largest_load(const ContactSolver *solver, const Surfaces *surfaces) {
    float load = 0;
    for (int i = 0; i < surfaces->mesh.cloth_count && surfaces->step.time < WARM_UP_SECONDS; i++)
        load = surfaces->cloths[i]->def->start ? INFINITY : load;
    for (int i = 0; i < solver->list_count; i++)
        load = solver->lists[i].max_load > load ? solver->lists[i].max_load : load;
    return load;
}

// A load falls with the square of the time between passes. More passes than substeps would add
// nothing.
static int choose_passes(float load, const Surfaces *surfaces) {
    int substeps = 1;
    for (int i = 0; i < surfaces->mesh.cloth_count; i++)
        substeps = max_int(substeps, surfaces->cloths[i]->def->rates.substeps);
    int passes = 1;
    while (load > MAX_LOAD * (float)(passes * passes) && 2 * passes <= substeps)
        passes *= 2;
    return passes;
}

// Counts the constraints' time in a unit that is `ratio` times as long as their present one.
static void change_time_unit(const ConstraintList *list, float ratio) {
    for (int i = 0; i < list->constraints.count && ratio != 1; i++) {
        ContactConstraint *constraint = &list->constraints.items[i];
        constraint->bias_and_max_impulse *= (Float4){ratio, ratio, ratio, ratio * ratio};
        constraint->impulse = float3_scale(constraint->impulse, ratio * ratio);
    }
}

void contact_solver_prepare(ContactSolver *solver, const Surfaces *surfaces, const Worker *worker) {
    float load = largest_load(solver, surfaces);
    int passes = choose_passes(load, surfaces);
    if (worker->index == 0) {
        solver->passes_per_tick = passes;
        solver->warm_start_rate = load > HEAVY_LOAD ? LOADED_WARM_START_RATE : WARM_START_RATE;
    }
    for (int i = worker->index; i < solver->list_count; i += worker->count) {
        activate(solver, &solver->lists[i]);
        change_time_unit(&solver->lists[i], 1 / (float)passes);
    }
    if (worker->index < MAX_COLORING_WORKERS &&
        !graph_color(&solver->coloring, solver->lists, solver->list_count, worker))
        solver->out_of_memory = true;
    team_barrier(worker);
}

static void transfer(const ContactSolver *solver, const Surfaces *surfaces, TransferPoints *stage,
                     const Worker *worker) {
    for (int i = 0; i < surfaces->mesh.cloth_count; i++)
        stage(solver, surfaces->cloths[i], surfaces->mesh.objects[i].first_point,
              cloth_partition(surfaces->cloths[i], worker));
    team_barrier(worker);
}

void contact_solver_solve(const ContactSolver *solver, const Surfaces *surfaces, Isa isa,
                          const Worker *worker) {
    SolvePhase *solve = ISA_PICK(contact_solver_solve_phase, isa);
    transfer(solver, surfaces, ISA_PICK(contact_solver_read_points, isa), worker);
    for (int phase = 0; phase < PHASES; phase++) {
        if (worker->index < MAX_COLORING_WORKERS)
            solve(&solver->coloring.shares[worker->index][phase], solver->points,
                  surfaces->tick_seconds / solver->passes_per_tick, solver->warm_start_rate);
        team_barrier(worker);
    }
    transfer(solver, surfaces, ISA_PICK(contact_solver_write_points, isa), worker);
}

void contact_solver_finish(ContactSolver *solver, const Surfaces *surfaces, const Worker *worker) {
    for (int i = worker->index; i < solver->list_count - 1; i += worker->count) {
        change_time_unit(&solver->lists[i], (float)solver->passes_per_tick);
        constraints_store_impulses(&solver->lists[i]);
    }
    for (int i = 0; i < surfaces->mesh.cloth_count; i++) {
        const Cloth *cloth = surfaces->cloths[i];
        Range own = cloth_partition(cloth, worker);
        for (int first = own.begin; first < own.end; first += MAX_LANES) {
            atomic_bool *flag =
                &solver->is_active[(surfaces->mesh.objects[i].first_point + first) / MAX_LANES];
            if (!atomic_load_explicit(flag, memory_order_relaxed))
                continue;
            atomic_store_explicit(flag, false, memory_order_relaxed);
            for (int slot = first; slot < first + MAX_LANES; slot++)
                vec3_array_set(cloth->contact_dv, slot, (Float3){0});
        }
    }
}
