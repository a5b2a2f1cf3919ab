#include "contact/solver.h"

#include "contact/coulomb.h"

static const float WARM_START_RATE = 0.15F; // the weight of each substep in the running average

// The averages lag, which would keep an undamped pile trembling. So points that friction holds are
// damped while they are slower than this.
static const double REST_DAMPING_SPEED = 0.03; // m/s
static const double REST_DAMPING_RATE = 40;    // per second

bool contact_solver_init(ContactSolver *solver, int task_count, int point_count, Arena *arena) {
    *solver = (ContactSolver){.lists = ARENA_NEW(arena, ConstraintArray, task_count + 1),
                              .is_active = ARENA_NEW(arena, bool, point_count),
                              .is_sticking = ARENA_NEW(arena, bool, point_count),
                              .velocity = ARENA_NEW(arena, Float4, point_count),
                              .warm_start_dv = ARENA_NEW(arena, Float4, point_count)};
    solver->list_count = solver->lists ? task_count + 1 : 0;
    return !arena->failed;
}

void contact_solver_free(ContactSolver *solver) {
    for (int i = 0; i < solver->list_count; i++)
        ARRAY_FREE(&solver->lists[i]);
    ARRAY_FREE(&solver->cache);
    ARRAY_FREE(&solver->active);
}

bool contact_solver_ran_out_of_memory(const ContactSolver *solver) {
    bool failed = solver->cache.failed || solver->active.failed;
    for (int i = 0; i < solver->list_count; i++)
        failed |= solver->lists[i].failed;
    return failed;
}

static void apply_impulse(Float4 *velocity, const ContactConstraint *constraint, Float4 impulse) {
    for (int k = 0; k < 4; k++)
        velocity[constraint->points[k]] += impulse * constraint->responses[k];
}

// Pins and colliders keep this velocity through the collision step.
static void activate(ContactSolver *solver, const Surfaces *surfaces, int32_t point) {
    if (solver->is_active[point])
        return;
    solver->is_active[point] = true;
    solver->warm_start_dv[point] = (Float4){0};
    solver->velocity[point] = surfaces_displacement(surfaces, point) / (float)surfaces->substeps;
    ARRAY_PUSH(&solver->active, point);
}

int contact_solver_prepare(ContactSolver *solver, const Surfaces *surfaces) {
    for (int i = 0; i < solver->active.count; i++)
        solver->is_active[solver->active.items[i]] = false;
    solver->active.count = 0;
    const ImpulseCache *cache = &solver->cache;
    int next = 0; // constraints come in the order of their keys too, so one pass matches them
    int count = 0;
    for (const ConstraintArray *list = solver->lists; list < solver->lists + solver->list_count;
         count += list++->count) {
        for (int i = 0; i < list->count; i++) {
            ContactConstraint *constraint = &list->items[i];
            while (next < cache->count && cache->items[next].pair_key < constraint->pair_key)
                next++;
            if (next < cache->count && cache->items[next].pair_key == constraint->pair_key)
                constraint->impulse = float4_from(cache->items[next].impulse);
            for (int k = 0; k < 4; k++)
                activate(solver, surfaces, constraint->points[k]);
            apply_impulse(solver->warm_start_dv, constraint, constraint->impulse);
        }
    }
    return count;
}

void contact_solver_warm_start(const ContactSolver *solver, const Surfaces *surfaces) {
    for (int i = 0; i < solver->active.count; i++) {
        int32_t point = solver->active.items[i];
        if (surfaces->inv_mass[point] > 0)
            vec3_array_add(surfaces->particles.velocity, point,
                           float3_of(solver->warm_start_dv[point]));
        solver->warm_start_dv[point] = (Float4){0};
    }
}

static void solve_constraint(const ContactSolver *solver, ContactConstraint *constraint,
                             Stabilization stabilization) {
    Float4 *velocity = solver->velocity;
    const int32_t *points = constraint->points;
    const float *weights = constraint->weights;
    // The relative velocity, as it would be without this constraint's warm start.
    Float4 relative = (velocity[points[0]] * weights[0] + velocity[points[1]] * weights[1]) +
                      (velocity[points[2]] * weights[2] + velocity[points[3]] * weights[3]) +
                      constraint->surface_velocity - constraint->impulse;
    float normal_velocity = float4_dot(relative, constraint->normal);
    float normal_dv = contact_normal_dv(stabilization, constraint->separation, normal_velocity);
    Float4 impulse = {0};
    if (normal_dv > 0) {
        normal_dv = minimum(normal_dv, constraint->stops_closing && normal_velocity < 0
                                           ? constraint->max_impulse - normal_velocity
                                           : constraint->max_impulse);
        Float4 sliding = relative - constraint->normal * normal_velocity;
        float loss =
            coulomb_friction_loss(constraint->friction, normal_dv, float4_dot(sliding, sliding));
        impulse = constraint->normal * normal_dv - sliding * loss;
        normal_velocity += normal_dv;
        for (int k = 0; k < 4; k++)
            solver->is_sticking[points[k]] |= loss == 1;
    }
    constraint->separation += normal_velocity;
    if (normal_dv <= 0 && float4_dot(constraint->impulse, constraint->impulse) == 0)
        return;
    apply_impulse(velocity, constraint, impulse - constraint->impulse);
    constraint->impulse =
        normal_dv > 0 ? constraint->impulse + (impulse - constraint->impulse) * WARM_START_RATE
                      : impulse;
    apply_impulse(solver->warm_start_dv, constraint, constraint->impulse);
}

static Float4 damped_at_rest(Float4 velocity, double substep_seconds) {
    float limit = (float)(REST_DAMPING_SPEED * substep_seconds);
    float slowness = 1 - float4_dot(velocity, velocity) / (limit * limit);
    float loss = (float)fmin(REST_DAMPING_RATE * substep_seconds, 0.1);
    return slowness > 0 ? velocity * (1 - loss * slowness) : velocity;
}

void contact_solver_solve(const ContactSolver *solver, const Surfaces *surfaces) {
    const int32_t *active = solver->active.items;
    Vec3Array velocities = surfaces->particles.velocity;
    for (int i = 0; i < solver->active.count; i++) {
        if (surfaces->inv_mass[active[i]] > 0)
            solver->velocity[active[i]] = float4_from(vec3_array_get(velocities, active[i]));
    }
    Stabilization stabilization = stabilization_for_constraints(surfaces->substep_seconds);
    for (const ConstraintArray *list = solver->lists; list < solver->lists + solver->list_count;
         list++) {
        for (int i = 0; i < list->count; i++)
            solve_constraint(solver, &list->items[i], stabilization);
    }
    for (int i = 0; i < solver->active.count; i++) {
        int32_t point = active[i];
        Float4 velocity = solver->is_sticking[point]
                              ? damped_at_rest(solver->velocity[point], surfaces->substep_seconds)
                              : solver->velocity[point];
        solver->is_sticking[point] = false;
        if (surfaces->inv_mass[point] == 0)
            continue;
        Cloth *cloth = surfaces_cloth_of(surfaces, point);
        cloth->def->model->correct(
            cloth, point - cloth->first_particle,
            float3_sub(float3_of(velocity), vec3_array_get(velocities, point)));
    }
}

void contact_solver_store_impulses(ContactSolver *solver) {
    solver->cache.count = 0;
    for (const ConstraintArray *list = solver->lists; list < contact_solver_untangling(solver);
         list++) {
        for (int i = 0; i < list->count; i++) {
            const ContactConstraint *constraint = &list->items[i];
            if (float4_dot(constraint->impulse, constraint->impulse) > 0)
                ARRAY_PUSH(&solver->cache,
                           (CachedImpulse){constraint->pair_key, float3_of(constraint->impulse)});
        }
    }
}
