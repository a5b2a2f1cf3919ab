// The contact solver: sequential impulses (Catto 2005), with one Gauss-Seidel pass in each substep.
//
// One pass does not converge for stacked cloth, so the solver is warm started. Each constraint
// keeps a running average of its impulse, and applies that before the particles are integrated. A
// cache hands the averages on to the next collision step.
#pragma once

#include "contact/constraints.h"

typedef struct {
    uint64_t pair_key;
    Float3 impulse;
} CachedImpulse;

typedef Array(CachedImpulse) ImpulseCache;

typedef struct {
    // The caller fills these in each collision step. They are solved in this order: a list for each
    // task of the broad phase, and then the list that untangles. That last one is not cached.
    ConstraintArray *lists;
    int list_count;

    ImpulseCache cache; // in the order of the keys
    IntArray active;    // the points that some constraint has

    // By point.
    bool *is_active;
    bool *is_sticking; // in this substep
    Float4 *velocity;
    Float4 *warm_start_dv;
} ContactSolver;

// Returns false if memory ran out. Free it whatever the result.
bool contact_solver_init(ContactSolver *solver, int task_count, int point_count, Arena *arena);
void contact_solver_free(ContactSolver *solver);
bool contact_solver_ran_out_of_memory(const ContactSolver *solver);

static inline ConstraintArray *contact_solver_untangling(const ContactSolver *solver) {
    return &solver->lists[solver->list_count - 1];
}

// Gives the new constraints their cached impulses, and returns how many constraints there are.
int contact_solver_prepare(ContactSolver *solver, const Surfaces *surfaces);

// Call the first before each substep, and the second after it.
void contact_solver_warm_start(const ContactSolver *solver, const Surfaces *surfaces);
void contact_solver_solve(const ContactSolver *solver, const Surfaces *surfaces);

// Call this after a collision step's last substep.
void contact_solver_store_impulses(ContactSolver *solver);
