// Builds a simulation, and runs its steps on a team of threads.
#include "sim/sim.h"

#include "base/cpu.h"
#include "base/short_string.h"
#include "sim/interpolation.h"
#include "sim/sleep.h"
#include "sim/step.h"

#include <inttypes.h>

// With less work than this, waiting costs more than a thread gives.
enum {
    BANDS_PER_THREAD = 6,
    CANDIDATES_PER_THREAD = 6000,
};

bool sim_has_contact(const SimDef *def) {
    bool any = false;
    for (int i = 0; i < def->cloth_count; i++)
        any |= def->cloths[i].surface_contact;
    return any;
}

void sim_share_rates(ClothDef *cloths, int count) {
    int ticks = INT32_MAX;
    for (const ClothDef *def = cloths; def < cloths + count; def++) {
        if (def->surface_contact)
            ticks = min_int(ticks, def->rates.collision_ticks);
    }
    for (ClothDef *def = cloths; def < cloths + count; def++) {
        if (def->surface_contact)
            def->rates.collision_ticks = ticks;
    }
}

// The island with surface contact comes first.
static bool make_islands(Sim *sim) {
    int count = sim->def->cloth_count;
    Cloth **next = ARENA_NEW(&sim->arena, Cloth *, count);
    sim->islands = ARENA_NEW(&sim->arena, Island, count);
    sim->contact = sim_has_contact(sim->def) ? ARENA_NEW(&sim->arena, Contact, 1) : NULL;
    if (sim->arena.failed)
        return false;
    if (sim->contact)
        sim->islands[sim->island_count++] = (Island){.cloths = next, .contact = sim->contact};
    for (int i = 0; i < count; i++) {
        if (sim->def->cloths[i].surface_contact) {
            *next++ = sim->cloths[i];
            sim->islands[0].cloth_count++;
        }
    }
    for (int i = 0; i < count; i++) {
        if (!sim->def->cloths[i].surface_contact) {
            sim->islands[sim->island_count++] = (Island){.cloths = next, .cloth_count = 1};
            *next++ = sim->cloths[i];
        }
    }
    return true;
}

static bool build(Sim *sim) {
    const SimDef *def = sim->def;
    Arena *arena = &sim->arena;
    int slots = 0;
    sim->cloths = ARENA_NEW(arena, Cloth *, def->cloth_count);
    for (int i = 0; i < def->cloth_count; i++) {
        if (!sim->cloths || !(sim->cloths[i] = cloth_create(&def->cloths[i], i, arena)))
            return false;
        slots += sim->cloths[i]->slot_count;
    }
    sim->particles = particles_new(arena, slots);
    for (int k = 0; k < COUNT_OF(sim->ends); k++)
        sim->ends[k] = (ParticleState){vec3_array_new(arena, slots), vec3_array_new(arena, slots)};
    sim->rests = ARENA_NEW(arena, Rest, def->cloth_count);
    if (!make_islands(sim) ||
        !collider_set_build(&sim->colliders, def->colliders, def->collider_count, slots, arena))
        return false;
    Environment environment = {def->gravity, def->wind, &sim->colliders};
    Cloth **in_order = sim->islands[0].cloths; // the islands' lists are one array
    for (int i = 0, first = 0; i < def->cloth_count; first += in_order[i++]->slot_count) {
        Cloth *cloth = in_order[i];
        if (!cloth_place(cloth, &sim->particles, first, &environment, arena) ||
            (cloth->def->may_sleep && !sleep_init(&sim->rests[cloth->index], cloth, arena)))
            return false;
    }
    return !sim->contact || contact_build(sim->contact, in_order, sim->islands[0].cloth_count,
                                          &sim->particles, &sim->colliders, arena);
}

Sim *sim_create(const SimDef *def) {
    Arena arena = {0};
    Sim *sim = ARENA_NEW(&arena, Sim, 1);
    if (!sim)
        return NULL;
    *sim = (Sim){.arena = arena, .def = def, .crossings = -1};
    FloatMode mode = cpu_set_float_mode();
    bool ok = build(sim);
    cpu_restore_float_mode(mode);
    if (ok)
        return sim;
    sim_destroy(sim);
    return NULL;
}

void sim_destroy(Sim *sim) {
    if (!sim)
        return;
    for (int i = 0; sim->cloths && i < sim->def->cloth_count; i++) {
        if (sim->cloths[i] && sim->def->cloths[i].model->free)
            sim->def->cloths[i].model->free(sim->cloths[i]);
    }
    if (sim->contact)
        contact_free(sim->contact);
    Arena arena = sim->arena;
    arena_free(&arena);
}

// The first cloth that cannot go on, or NULL.
static const Cloth *failed_cloth(const Sim *sim) {
    for (int i = 0; i < sim->def->cloth_count; i++) {
        if (sim->cloths[i]->diverged || sim->cloths[i]->out_of_memory)
            return sim->cloths[i];
    }
    return sim->contact && contact_ran_out_of_memory(sim->contact) ? sim->cloths[0] : NULL;
}

typedef struct {
    Sim *sim;
    Isa isa;
    int64_t first_step, last_step;
} Advance;

static void advance_job(void *context, const Worker *worker) {
    const Advance *job = context;
    Sim *sim = job->sim;
    if (worker->index == 0)
        interpolation_undo(sim);
    for (int64_t step = job->first_step; step <= job->last_step; step++) {
        team_barrier(worker); // no worker can still cause a failure
        if (team_sum(worker, worker->index == 0 && failed_cloth(sim)))
            return;
        sim_step(sim, step, job->last_step, job->isa, worker);
    }
    team_barrier(worker);
    if (worker->index == 0)
        interpolation_apply(sim);
}

static bool report_divergence(const Sim *sim, const Cloth *cloth, Report *report) {
    int point = 0;
    for (; point < cloth->def->mesh.vertex_count - 1; point++) {
        Float3 position = cloth_position(cloth, point);
        if (!isfinite(position.x) || !isfinite(position.y) || !isfinite(position.z))
            break;
    }
    int columns = cloth->def->grid.columns;
    ShortString place = {""};
    if (columns > 0)
        STRING_APPEND(place, " (column %d, row %d)", point % columns, point / columns);
    if (sim->def->cloth_count > 1)
        STRING_APPEND(place, " of cloth.%d", cloth->index);
    return report_error(
        report, STATUS_SIMULATION_FAILED,
        "at step %" PRId64
        ", point %d%s is not finite any more; check the scene for very large values",
        sim->steps, point, place.text);
}

int sim_useful_threads(const Sim *sim) {
    int threads = sim->candidate_count / CANDIDATES_PER_THREAD;
    for (int i = 0; i < sim->def->cloth_count; i++) {
        const Cloth *cloth = sim->cloths[i];
        if (!cloth->is_asleep)
            threads = max_int(threads, cloth->band_count / BANDS_PER_THREAD);
    }
    return threads;
}

int sim_stride(const Sim *sim) {
    const Rates *rates = island_rates(&sim->islands[0]);
    return rates->collision_ticks % rates->ticks_per_step == 0
               ? rates->collision_ticks / rates->ticks_per_step
               : rates->collision_ticks;
}

bool sim_advance(Sim *sim, int64_t steps, ExecContext *exec, Report *report) {
    Advance job = {sim, exec->isa, sim->steps + 1, sim->steps + steps};
    team_run_adaptive(&sim->backoff, exec, sim_useful_threads(sim), advance_job, &job);
    const Cloth *failed = failed_cloth(sim);
    return !failed ||
           (failed->diverged ? report_divergence(sim, failed, report) : report_no_memory(report));
}
