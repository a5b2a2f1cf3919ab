// What can be read from a simulation between its steps.
#include "sim/internal.h"
#include "sim/sim.h"

int64_t sim_steps_done(const Sim *sim) { return sim->steps; }

SimProfile sim_profile(const Sim *sim) { return sim->profile; }

PenetrationEvent sim_penetration(const Sim *sim) {
    return sim->contact ? sim->contact->penetration : (PenetrationEvent){0};
}

Overstretch sim_overstretch(const Sim *sim) { return sim->overstretch; }

void sim_positions(const Sim *sim, Float3 *positions) {
    for (int i = 0; i < sim->def->cloth_count; i++) {
        for (int vertex = 0; vertex < sim->def->cloths[i].mesh.vertex_count; vertex++)
            *positions++ = cloth_position(sim->cloths[i], vertex);
    }
}

static void add_stats(SimStats *stats, const Cloth *cloth, Isa isa) {
    double sum = 0; // of squared velocities, by mass
    double largest = 0;
    for (int slot = 0; slot < cloth->slot_count; slot++) {
        Vec3 velocity = vec3_from(vec3_array_get(cloth->particles.velocity, slot));
        double squared = vec3_dot(velocity, velocity);
        sum += cloth->particles.mass[slot] * squared;
        largest = squared > largest ? squared : largest;
    }
    double dt = cloth->substep_seconds;
    stats->max_strain = fmax(stats->max_strain, cloth->def->model->max_strain(cloth, isa));
    stats->kinetic_energy += 0.5 * cloth->unit_mass * sum / (dt * dt);
    stats->max_speed = fmax(stats->max_speed, sqrt(largest) / dt);
}

// Nothing can cross while the cloth sleeps, so the last count stands.
SimStats sim_measure(Sim *sim, ExecContext *exec) {
    if (sim->contact && sim->crossings < 0)
        sim->crossings = sim_count_intersections(sim, exec).count;
    SimStats stats = {.crossings = sim->crossings};
    for (int i = 0; i < sim->def->cloth_count; i++)
        add_stats(&stats, sim->cloths[i], exec->isa);
    // The next step may move the particles without starting a collision step.
    if (sim->islands[0].is_interpolated)
        sim->crossings = -1;
    return stats;
}

typedef struct {
    Contact *contact;
    Isa isa;
    IntersectionCount found;
} Count;

static void count_job(void *context, const Worker *worker) {
    Count *job = context;
    IntersectionCount found = contact_count_intersections(job->contact, job->isa, worker);
    if (worker->index == 0)
        job->found = found;
}

IntersectionCount sim_count_intersections(Sim *sim, ExecContext *exec) {
    Count job = {.contact = sim->contact, .isa = exec->isa};
    surfaces_pose(&sim->contact->surfaces, (double)sim->steps * sim->def->timing.step_seconds);
    team_run_adaptive(&sim->backoff, exec, sim_useful_threads(sim), count_job, &job);
    return job.found;
}

IntersectionCount sim_count_touches(const Sim *sim, Isa isa) {
    return find_touching_cloths(&sim->contact->surfaces.mesh, isa);
}
