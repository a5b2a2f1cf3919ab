#include "base/cpu.h"
#include "sim/stages.h"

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

static void on_points(Sim *sim, const Worker *worker, Stage *stage) {
    Range bands = team_share(worker, sim->model.lattice.band_count);
    for (int band = bands.begin; band < bands.end; band++)
        stage(sim, band);
}

// A spring stage reaches into the band before, so it runs on the even bands and then the odd.
static void on_springs(Sim *sim, const Worker *worker, Stage *stage) {
    Range bands = team_share(worker, sim->model.lattice.band_count);
    for (int parity = 0; parity < 2; parity++) {
        team_wait(worker);
        for (int band = bands.begin + (bands.begin + parity) % 2; band < bands.end; band += 2)
            stage(sim, band);
    }
    team_wait(worker);
}

static void substep(Sim *sim, Isa isa, const Worker *worker) {
    on_springs(sim, worker, ISA_PICK(springs_pull, isa));
    on_points(sim, worker, ISA_PICK(points_move, isa));
    if (sim->model.contact_distance > 0) {
        on_points(sim, worker, ISA_PICK(contacts_track_drift, isa));
        on_springs(sim, worker, ISA_PICK(contacts_push_neighbours, isa));
        contacts_push_pairs(sim, isa, worker);
        team_wait(worker);
        on_points(sim, worker, ISA_PICK(contacts_apply, isa));
    }
    on_points(sim, worker, ISA_PICK(points_collide, isa));
    on_springs(sim, worker, ISA_PICK(springs_limit, isa));
    on_points(sim, worker, ISA_PICK(points_confine, isa));
}

static bool has_failed(const Sim *sim) { return sim->diverged || sim->contacts.out_of_memory; }

static void advance_job(void *context, const Worker *worker) {
    const Advance *job = context;
    Sim *sim = job->sim;
    for (int64_t step = 0; step < job->steps && !has_failed(sim); step++) {
        for (int i = 0; i < sim->model.substeps; i++)
            substep(sim, job->isa, worker);
        if (worker->index == 0)
            sim->state.steps++;
        team_wait(worker);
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
    team_run(machine, sim->model.lattice.band_count / BANDS_PER_THREAD, advance_job, &job);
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
