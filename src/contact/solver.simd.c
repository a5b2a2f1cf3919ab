// One pass of the contact solver.
#include "contact/solver.h"
#include "base/lanes_float4.h"
#include "cloth/cloth_lanes.h"
#include "contact/coulomb.h"

// The averages lag, which would keep an undamped pile trembling. So points that friction holds are
// damped while they are slower than this.
static const double REST_DAMPING_SPEED = 0.03; // m/s
static const double REST_DAMPING_RATE = 40;    // per second

// Pushing a pair out adds energy, which can keep a fold trembling. So a pair that has sunk less
// than this many metres is pushed more gently, down to this fraction of the full rate.
static const float DEEP = 1e-3F;
static const float GENTLEST = 0.2F;

LANES_INLINE bool is_active(const ContactSolver *solver, int point) {
    return atomic_load_explicit(&solver->is_active[(unsigned)point / MAX_LANES],
                                memory_order_relaxed);
}

void KERNEL(contact_solver_read_points)(const ContactSolver *solver, const Cloth *cloth,
                                        int first_point, Range slots) {
    Floats substeps = splat((float)cloth->def->rates.substeps / (float)solver->passes_per_tick);
    for (int slot = slots.begin; slot < slots.end; slot += LANES) {
        if (!is_active(solver, first_point + slot))
            continue;
        SolverPoint *points = solver->points + first_point + slot;
        Float4Lanes velocity = to_float4s(scale3(load3(cloth->particles.velocity, slot), substeps));
        FOR_EACH_LANE(lane) points[lane] = (SolverPoint){.velocity = float4_in(&velocity, lane)};
    }
}

LANES_INLINE Floats3 damped_at_rest(Floats3 velocity, Mask is_sticking, double pass_seconds) {
    float limit = (float)(REST_DAMPING_SPEED * pass_seconds);
    Floats slowness = maximum(1.0F - dot3(velocity, velocity) * (1 / (limit * limit)), splat(0));
    return scale3(velocity,
                  1.0F - only(is_sticking, (float)(REST_DAMPING_RATE * pass_seconds) * slowness));
}

// Only the change is scaled back, so a velocity that no constraint changed keeps its bits.
void KERNEL(contact_solver_write_points)(const ContactSolver *solver, const Cloth *cloth,
                                         int first_point, Range slots) {
    const Rates *rates = &cloth->def->rates;
    Floats substeps = splat((float)rates->substeps / (float)solver->passes_per_tick);
    double pass_seconds = rates->tick_seconds / solver->passes_per_tick;
    Floats per_substep = 1.0F / substeps;
    for (int slot = slots.begin; slot < slots.end; slot += LANES) {
        if (!is_active(solver, first_point + slot))
            continue;
        const SolverPoint *points = solver->points + first_point + slot;
        Float4Lanes solved = LOAD_FLOAT4S(lane, points[lane].velocity);
        Floats3 velocity = load3(cloth->particles.velocity, slot);
        Floats3 change =
            sub3(damped_at_rest(xyz_of(solved), positive(solved.rows[3]), pass_seconds),
                 scale3(velocity, substeps));
        store3(cloth->particles.velocity, slot, mul_add3(velocity, change, per_substep));
        store3(cloth->contact_dv, slot,
               scale3(xyz_of(LOAD_FLOAT4S(lane, points[lane].warm_start_dv)),
                      per_substep * per_substep));
    }
}

LANES_INLINE Floats3 relative_velocity(ContactConstraint *const *own, const SolverPoint *points) {
    Float4Lanes weights = LOAD_FLOAT4S(lane, own[lane]->weights);
    Floats3 sum = {0};
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        sum = mul_add3(sum, xyz_of(LOAD_FLOAT4S(lane, points[own[lane]->points[k]].velocity)),
                       weights.rows[k]);
    return sum;
}

// The fourth member of `dv` is 1 if the constraint sticks, and is added whatever the response's
// sign.
LANES_INLINE void apply(const ContactConstraint *constraint, SolverPoint *points, Float4 dv,
                        Float4 warm_start) {
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        SolverPoint *point = &points[constraint->points[k]];
        float response = constraint->responses[k];
        point->velocity += dv * (Float4){response, response, response, 1};
        point->warm_start_dv += warm_start * response;
    }
}

LANES_INLINE Floats eased(Floats separation) {
    Floats depth = maximum(-(separation + SLOP), splat(0));
    return separation + depth * (1.0F - clamped(depth * (1 / DEEP), GENTLEST, 1));
}

// Solves a vector of constraints that share no point. Only the lanes in `used` count.
LANES_INLINE void solve(ContactConstraint *const *own, unsigned used, SolverPoint *points,
                        Stabilization stabilization, float warm_start_rate) {
    Float4Lanes plane = LOAD_FLOAT4S(lane, own[lane]->normal_and_friction);
    Float4Lanes limits = LOAD_FLOAT4S(lane, own[lane]->bias_and_max_impulse);
    Float4Lanes state = LOAD_FLOAT4S(lane, own[lane]->impulse_and_separation);
    Floats3 normal = xyz_of(plane);
    Floats3 average = xyz_of(state);
    // The relative velocity, as it would be without this constraint's warm start.
    Floats3 relative = add3(relative_velocity(own, points), sub3(xyz_of(limits), average));
    Floats normal_velocity = dot3(relative, normal);
    Floats normal_dv = contact_normal_dv(stabilization, eased(state.rows[3]), normal_velocity);
    Mask pushes = positive(normal_dv);
    normal_dv =
        only(pushes, minimum(normal_dv, limits.rows[3] - minimum(normal_velocity, splat(0))));
    Floats3 sliding = mul_add3(relative, normal, -normal_velocity);
    Floats loss =
        only(pushes, coulomb_friction_loss(plane.rows[3], normal_dv, dot3(sliding, sliding)));
    Floats3 dv = sub3(mul_add3(scale3(normal, normal_dv), sliding, -loss), average);
    unsigned acts = mask_bits(pushes | positive(dot3(average, average)));

    average = choose3(pushes, mul_add3(average, dv, splat(warm_start_rate)), splat3((Float3){0}));
    state = transposed((Float4Lanes){
        {average.x, average.y, average.z, state.rows[3] + (normal_velocity + normal_dv)}});
    Float4Lanes changes = transposed(
        (Float4Lanes){{dv.x, dv.y, dv.z, choose(less(loss, splat(1)), splat(0), splat(1))}});
    FOR_EACH_LANE(lane) {
        if (used >> lane & 1)
            own[lane]->impulse_and_separation = float4_in(&state, lane);
    }
    for (acts &= used; acts; acts &= acts - 1) {
        int lane = __builtin_ctz(acts);
        apply(own[lane], points, float4_in(&changes, lane), float4_in(&state, lane));
    }
}

void KERNEL(contact_solver_solve_phase)(const ColoredPhase *share, SolverPoint *points,
                                        double pass_seconds, float warm_start_rate) {
    Stabilization stabilization = stabilization_for_constraints(pass_seconds);
    for (int color = 0, begin = 0; color < share->color_ends.count; color++) {
        int end = share->color_ends.items[color];
        for (; begin < end; begin += LANES)
            solve(share->sorted.items + begin, first_lanes(end - begin), points, stabilization,
                  warm_start_rate);
        begin = end;
    }
}
