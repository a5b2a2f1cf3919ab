// The contact solver: sequential impulses (Catto 2005), with one Gauss-Seidel pass before each
// tick. Under heavy loads, as in wrung cloth, a tick is cut into several parts, each with a pass.
//
// One pass does not converge for stacked cloth, so the solver is warm started. Each constraint
// keeps a running average of its impulse, which acts as a steady force through the substeps.
// The next pass then only corrects that. A cache hands the averages on to the next collision step.
#pragma once

#include "contact/graph_color.h"

// What the constraints read and change of a point.
typedef struct {
    Float4 velocity;      // m per pass; the fourth member is positive once friction holds the point
    Float4 warm_start_dv; // until the next pass
} SolverPoint;

typedef struct {
    // The caller fills these in each collision step: a list for each task of the broad phase, and
    // then the list that untangles. That last one is not cached.
    ConstraintList *lists;
    int list_count;

    int passes_per_tick;   // in this collision step; a power of two
    float warm_start_rate; // likewise: the weight of each pass in the running averages
    GraphColoring coloring;
    SolverPoint *points;
    atomic_bool *is_active; // for each MAX_LANES points: whether a constraint has any of them
    atomic_bool out_of_memory;
} ContactSolver;

// The solver starts as all zeros. Returns false if memory ran out. Free it whatever the result.
bool contact_solver_init(ContactSolver *solver, int task_count, int point_count, Arena *arena);
void contact_solver_free(ContactSolver *solver);
bool contact_solver_ran_out_of_memory(const ContactSolver *solver);

static inline ConstraintList *contact_solver_untangling(const ContactSolver *solver) {
    return &solver->lists[solver->list_count - 1];
}

// The rest are for the whole team. Call this once the lists are complete.
void contact_solver_prepare(ContactSolver *solver, const Surfaces *surfaces, const Worker *worker);

// Makes one pass. It corrects the particles' velocities, and sets the cloths'
// `contact_dv`.
void contact_solver_solve(const ContactSolver *solver, const Surfaces *surfaces, Isa isa,
                          const Worker *worker);

// Call this after the last tick. It caches the impulses, and clears `contact_dv`. It has no
// barrier.
void contact_solver_finish(ContactSolver *solver, const Surfaces *surfaces, const Worker *worker);

// The vector loops of a pass.
typedef void TransferPoints(const ContactSolver *solver, const Cloth *cloth, int first_point,
                            Range slots);
ISA_DECLARE(TransferPoints, contact_solver_read_points);
ISA_DECLARE(TransferPoints, contact_solver_write_points);

typedef void SolvePhase(const ColoredPhase *share, SolverPoint *points, double pass_seconds,
                        float warm_start_rate);
ISA_DECLARE(SolvePhase, contact_solver_solve_phase);
