#include "base/cpu.h"
#include "sim/schedule.h"

#include <inttypes.h>

enum { BANDS_PER_THREAD = 6 }; // with fewer, waiting costs more than a thread gives

static bool build(Sim *sim, const SimSpec *spec) {
    Model *model = &sim->model;
    if (!model_build(model, spec, &sim->arena) ||
        !contacts_init(&sim->contacts, model, &sim->arena))
        return false;
    sim->state.position = field_new(&sim->arena, model->lattice.slot_count);
    sim->state.motion = field_new(&sim->arena, model->lattice.slot_count);
    if (sim->arena.failed)
        return false;
    for (int row = 0; row < spec->grid.rows; row++) {
        for (int column = 0; column < spec->grid.columns; column++)
            field_set(sim->state.position, lattice_slot(&model->lattice, column, row),
                      model_start(model, spec, column, row));
    }
    return true;
}

Sim *sim_create(const SimSpec *spec) {
    Arena arena = {0};
    Sim *sim = ARENA_NEW(&arena, Sim, 1);
    if (!sim)
        return NULL;
    sim->arena = arena;
    FloatMode mode = cpu_set_float_mode();
    bool ok = build(sim, spec);
    cpu_restore_float_mode(mode);
    if (ok)
        return sim;
    sim_destroy(sim);
    return NULL;
}

void sim_destroy(Sim *sim) {
    if (sim) {
        contacts_free(&sim->contacts);
        arena_free(&sim->arena);
    }
}

typedef struct {
    Sim *sim;
    Isa isa;
    int64_t steps;
} Advance;

#define STAGE(name) ISA_PICK(name, isa)

static void step(Sim *sim, Isa isa, const Worker *worker) {
    const Pass plain[] = {
        {EVEN_BANDS, {STAGE(springs_pull)}},
        {ODD_BANDS, {STAGE(springs_pull)}},
        {ALL_BANDS, {STAGE(points_move), STAGE(points_collide)}},
        {EVEN_BANDS, {STAGE(springs_limit)}},
        {ODD_BANDS, {STAGE(springs_limit)}},
        {ALL_BANDS, {STAGE(points_confine)}},
    };
    if (sim->model.contact_distance == 0) {
        schedule_run(sim, plain, COUNT_OF(plain), sim->model.substeps, worker);
        return;
    }
    // Pairs from anywhere in the cloth need all of it to have moved.
    const Pass before_pairs[] = {
        plain[0],
        plain[1],
        {ALL_BANDS, {STAGE(points_move), STAGE(contacts_track_drift)}},
        {EVEN_BANDS, {STAGE(contacts_push_neighbours)}},
        {ODD_BANDS, {STAGE(contacts_push_neighbours)}},
    };
    const Pass after_pairs[] = {
        {ALL_BANDS, {STAGE(contacts_apply), STAGE(points_collide)}}, plain[3], plain[4], plain[5]};
    for (int i = 0; i < sim->model.substeps; i++) {
        schedule_run(sim, before_pairs, COUNT_OF(before_pairs), 1, worker);
        contacts_push_pairs(sim, isa, worker);
        team_wait(worker);
        schedule_run(sim, after_pairs, COUNT_OF(after_pairs), 1, worker);
    }
}

static void advance_job(void *context, const Worker *worker) {
    const Advance *job = context;
    Sim *sim = job->sim;
    for (int64_t i = 0; i < job->steps && !sim->diverged && !sim->contacts.out_of_memory; i++) {
        team_wait(worker); // all have read those flags before any can set them
        step(sim, job->isa, worker);
        if (worker->index == 0)
            sim->state.steps++;
    }
}

static bool report_divergence(const Sim *sim, Report *report) {
    const Lattice *lattice = &sim->model.lattice;
    int point = 0;
    for (; point < lattice->columns * lattice->rows - 1; point++) {
        int slot = lattice_slot(lattice, point % lattice->columns, point / lattice->columns);
        Float3 position = field_get(sim->state.position, slot);
        if (!isfinite(position.x) || !isfinite(position.y) || !isfinite(position.z))
            break;
    }
    return report_error(report, STATUS_SIMULATION_FAILED,
                        "at step %" PRId64 ", point %d (column %d, row %d) is not finite any more; "
                        "check the scene for very large values",
                        sim->state.steps, point, point % lattice->columns,
                        point / lattice->columns);
}

bool sim_advance(Sim *sim, int64_t steps, Machine *machine, Report *report) {
    Advance job = {sim, machine->isa, steps};
    team_run_politely(&sim->courtesy, machine, sim->model.lattice.band_count / BANDS_PER_THREAD,
                      advance_job, &job);
    if (sim->contacts.out_of_memory)
        return report_no_memory(report);
    return !sim->diverged || report_divergence(sim, report);
}

int64_t sim_steps_done(const Sim *sim) { return sim->state.steps; }

void sim_positions(const Sim *sim, Float3 *positions) {
    const Lattice *lattice = &sim->model.lattice;
    Float3 origin = float3_from(sim->model.origin);
    for (int row = 0; row < lattice->rows; row++) {
        for (int column = 0; column < lattice->columns; column++)
            *positions++ = float3_add(
                field_get(sim->state.position, lattice_slot(lattice, column, row)), origin);
    }
}

SimMeasures sim_measure(const Sim *sim, Isa isa) {
    const Model *model = &sim->model;
    double sum = 0; // of squared motions
    double largest = 0;
    for (int slot = 0; slot < model->lattice.slot_count; slot++) {
        Vec3 motion = vec3_from(field_get(sim->state.motion, slot));
        double squared = vec3_dot(motion, motion);
        sum += squared;
        largest = squared > largest ? squared : largest;
    }
    double dt = model->substep_seconds;
    return (SimMeasures){
        .max_strain = ISA_PICK(springs_max_strain, isa)(sim),
        .kinetic_energy = 0.5 * model->point_mass * sum / (dt * dt),
        .max_speed = sqrt(largest) / dt,
    };
}

void sim_save(const Sim *sim, PointState *points) {
    const Lattice *lattice = &sim->model.lattice;
    for (int i = 0; i < lattice->columns * lattice->rows; i++) {
        int slot = lattice_slot(lattice, i % lattice->columns, i / lattice->columns);
        points[i] =
            (PointState){field_get(sim->state.position, slot), field_get(sim->state.motion, slot)};
    }
}

void sim_restore(Sim *sim, int64_t steps, const PointState *points) {
    const Lattice *lattice = &sim->model.lattice;
    sim->state.steps = steps;
    for (int i = 0; i < lattice->columns * lattice->rows; i++) {
        int slot = lattice_slot(lattice, i % lattice->columns, i / lattice->columns);
        field_set(sim->state.position, slot, points[i].position);
        field_set(sim->state.motion, slot, points[i].motion);
    }
}
