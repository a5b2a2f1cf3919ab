#include "base/cpu.h"
#include "base/short_string.h"
#include "sim/clash.h"

#include <inttypes.h>

enum { BANDS_PER_THREAD = 6 }; // with fewer, waiting costs more than a thread gives

static const double STRETCH_INTERVAL = 0.02; // s between looks at the strain
static const double TEARING_FABRIC = 0.5;    // strains that are reported
static const double TEARING_SPRINGS = 1;

Sim *sim_create(const SimDef *spec) {
    Arena arena = {0};
    Sim *sim = ARENA_NEW(&arena, Sim, 1);
    if (!sim)
        return NULL;
    *sim = (Sim){.arena = arena, .spec = spec};
    sim->bodies = ARENA_NEW(&sim->arena, Body, spec->cloth_count);
    FloatMode mode = cpu_set_float_mode();
    bool ok = sim->bodies != NULL;
    for (int i = 0; ok && i < spec->cloth_count; i++)
        ok = body_build(&sim->bodies[i], &spec->cloths[i], spec, &sim->arena);
    ok = ok && (spec->contact_steps == 0 || clash_build(sim));
    cpu_restore_float_mode(mode);
    if (ok)
        return sim;
    sim_destroy(sim);
    return NULL;
}

void sim_destroy(Sim *sim) {
    if (!sim)
        return;
    for (int i = 0; sim->bodies && i < sim->spec->cloth_count; i++)
        contacts_free(&sim->bodies[i].springs.contacts);
    clash_free(sim->clash);
    arena_free(&sim->arena);
}

// The first that cannot go on, or NULL.
static const Body *failed_body(const Sim *sim) {
    for (const Body *body = sim->bodies; body < sim->bodies + sim->spec->cloth_count; body++) {
        if (body->diverged || body->springs.contacts.out_of_memory ||
            (sim->clash && sim->clash->out_of_memory))
            return body;
    }
    return NULL;
}

typedef struct {
    Sim *sim;
    Isa isa;
    int64_t first_step, steps;
} Advance;

static void step_alone(Body *body, double time, Isa isa, const Worker *worker) {
    const Pace *pace = &body->cloth->pace;
    if (!body->cloth->is_fabric) {
        springs_take_substeps(body, pace->rounds, time, isa, worker);
        return;
    }
    for (int i = 0; i < pace->rounds; i++) {
        shell_open_round(body, time + i * body_round_seconds(body), isa, worker);
        shell_take_substeps(body, pace->substeps, isa, worker);
        shell_close_round(body, isa, worker);
    }
}

static Float3 position_of(const Body *body, int vertex) {
    int slot = body->slot_of[vertex];
    return slot < 0 ? body->cloth->mesh.positions[vertex]
                    : float3_add(field3_get(body->state.position, slot), float3_from(body->origin));
}

// Springs have a strain limit, which only moving pins or colliders can overcome.
static void look_for_overstretch(Sim *sim) {
    for (int i = 0; i < sim->spec->cloth_count && sim->overstretch.step == 0; i++) {
        const Body *body = &sim->bodies[i];
        const ClothDef *cloth = body->cloth;
        if (!cloth->is_fabric && !(body->animated && cloth->grid.enabled[SPRING_STRUCTURAL]))
            continue;
        Stretch max = body_max_stretch(body);
        if (max.strain > (cloth->is_fabric ? TEARING_FABRIC : TEARING_SPRINGS) &&
            isfinite(max.strain))
            sim->overstretch =
                (Overstretch){sim->steps, i, max.strain, vec3_from(position_of(body, max.vertex))};
    }
}

static void advance_job(void *context, const Worker *worker) {
    const Advance *job = context;
    Sim *sim = job->sim;
    for (int64_t i = 0; i < job->steps && !failed_body(sim); i++) {
        team_barrier(worker); // all have looked for a failure before any can cause one
        double time = (double)(job->first_step + i) * sim->spec->step_seconds;
        for (Body *body = sim->bodies; body < sim->bodies + sim->spec->cloth_count; body++) {
            if (!body->cloth->whole_surface)
                step_alone(body, time, job->isa, worker);
        }
        if (sim->clash)
            clash_step(sim, job->first_step + i, job->isa, worker);
        if (worker->index == 0 &&
            ++sim->steps % (int64_t)ceil(STRETCH_INTERVAL / sim->spec->step_seconds) == 0)
            look_for_overstretch(sim);
    }
}

static bool report_divergence(const Sim *sim, const Body *body, Report *report) {
    int point = 0;
    for (; point < body->cloth->mesh.vertex_count - 1; point++) {
        Float3 position = position_of(body, point);
        if (!isfinite(position.x) || !isfinite(position.y) || !isfinite(position.z))
            break;
    }
    int columns = body->cloth->grid.columns;
    ShortString place = {""};
    if (columns > 0)
        STRING_APPEND(place, " (column %d, row %d)", point % columns, point / columns);
    if (sim->spec->cloth_count > 1)
        STRING_APPEND(place, " of cloth.%d", (int)(body - sim->bodies));
    return report_error(
        report, STATUS_SIMULATION_FAILED,
        "at step %" PRId64
        ", point %d%s is not finite any more; check the scene for very large values",
        sim->steps, point, place.text);
}

bool sim_advance(Sim *sim, int64_t steps, ExecContext *exec, Report *report) {
    int bands = 0;
    for (int i = 0; i < sim->spec->cloth_count; i++)
        bands = max_int(bands, sim->bodies[i].band_count);
    Advance job = {sim, exec->isa, sim->steps, steps};
    team_run_adaptive(&sim->backoff, exec, bands / BANDS_PER_THREAD, advance_job, &job);
    const Body *failed = failed_body(sim);
    return !failed ||
           (failed->diverged ? report_divergence(sim, failed, report) : report_no_memory(report));
}

int64_t sim_steps_done(const Sim *sim) { return sim->steps; }

void sim_positions(const Sim *sim, Float3 *positions) {
    for (const Body *body = sim->bodies; body < sim->bodies + sim->spec->cloth_count; body++) {
        for (int i = 0; i < body->cloth->mesh.vertex_count; i++)
            *positions++ = position_of(body, i);
    }
}

static void add_measures(SimStats *measures, const Body *body, Isa isa) {
    double sum = 0; // of squared motions, by mass
    double largest = 0;
    for (int slot = 0; slot < body->slot_count; slot++) {
        Vec3 motion = vec3_from(field3_get(body->state.motion, slot));
        double squared = vec3_dot(motion, motion);
        sum += body->mass[slot] * squared;
        largest = squared > largest ? squared : largest;
    }
    double dt = body->substep_seconds;
    double strain = body->cloth->is_fabric ? body_max_stretch(body).strain
                                           : ISA_PICK(springs_max_strain, isa)(body);
    measures->max_strain = fmax(measures->max_strain, strain);
    measures->kinetic_energy += 0.5 * body->unit_mass * sum / (dt * dt);
    measures->max_speed = fmax(measures->max_speed, sqrt(largest) / dt);
}

SimStats sim_measure(Sim *sim, Isa isa) {
    SimStats measures = {.crossings = sim->clash ? tangles_find(sim->clash, NULL, isa).count : -1};
    for (int i = 0; i < sim->spec->cloth_count; i++)
        add_measures(&measures, &sim->bodies[i], isa);
    return measures;
}

Intersections sim_starting_crossings(const Sim *sim) {
    return sim->clash ? sim->clash->at_start : (Intersections){0};
}

Intersections sim_starting_touches(const Sim *sim) {
    return sim->clash ? tangles_find_touches(sim->clash, isa_best()) : (Intersections){0};
}

PenetrationEvent sim_breach(const Sim *sim) {
    return sim->clash ? sim->clash->breach : (PenetrationEvent){0};
}

Overstretch sim_overstretch(const Sim *sim) { return sim->overstretch; }
