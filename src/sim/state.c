#include "sim/state.h"

#include "base/cpu.h"
#include "cloth/attachments.h"
#include "sim/sections.h"
#include "sim/sleep.h"
#include "sim/state_contact.h"

enum { MAX_ARRAYS = MAX_STATE_ARRAYS + 5 };

// A cloth's last collision step, in seconds.
typedef struct {
    double start, end;
} SavedSpan;

typedef struct {
    int32_t still_checks, is_asleep;
} SavedRest;

static Island *island_of(const Sim *sim, const Cloth *cloth) {
    Island *island = sim->islands + sim->island_count - 1;
    while (island->cloths[0]->first_particle > cloth->first_particle)
        island--;
    return island;
}

// Lists the arrays of a cloth's state, in the order of their sections.
static int list_arrays(const Sim *sim, const Cloth *cloth, bool has_rest, bool is_interpolated,
                       StateArray arrays[MAX_ARRAYS]) {
    int count = cloth_list_state(cloth, arrays);
    if (has_rest)
        arrays[count++] = (StateArray){"ANCH", sim->rests[cloth->index].anchor, 0};
    for (int end = 0; is_interpolated && end < 2; end++) {
        ParticleState state = sim->ends[end];
        arrays[count++] = (StateArray){end ? "POS1" : "POS0",
                                       vec3_array_from(state.position, cloth->first_particle), 0};
        arrays[count++] = (StateArray){end ? "VEL1" : "VEL0",
                                       vec3_array_from(state.velocity, cloth->first_particle), 1};
    }
    return count;
}

static void save_array(Bytes *state, const Cloth *cloth, StateArray array) {
    int count = cloth->def->mesh.vertex_count;
    char *to = section_append(state, array.tag, cloth->index, (size_t)count * sizeof(Float3));
    for (int i = 0; to && i < count; i++) {
        int slot = cloth->slot_of[i];
        Float3 value = slot < 0 ? (Float3){0} : vec3_array_get(array.values, slot);
        to = mempcpy(to, &value, sizeof value);
    }
}

static void save_cloth(Bytes *state, const Sim *sim, const Cloth *cloth) {
    const Island *island = island_of(sim, cloth);
    double tick = cloth->def->rates.tick_seconds;
    bool has_rest = cloth->def->may_sleep;
    section_append_value(state, "SUBS", cloth->index, &cloth->substep_seconds, sizeof(double));
    if (has_rest) {
        SavedRest rest = {sim->rests[cloth->index].still_checks, cloth->is_asleep};
        section_append_value(state, "REST", cloth->index, &rest, sizeof rest);
    }
    if (island->is_interpolated) {
        SavedSpan span = {(double)island->last_tick * tick, (double)island->tick * tick};
        section_append_value(state, "SPAN", cloth->index, &span, sizeof span);
    }
    StateArray arrays[MAX_ARRAYS];
    for (int k = 0, count = list_arrays(sim, cloth, has_rest, island->is_interpolated, arrays);
         k < count; k++)
        save_array(state, cloth, arrays[k]);
    const int32_t *inside = sim->colliders.inside;
    int count = cloth->def->mesh.vertex_count;
    char *to =
        inside ? section_append(state, "INSD", cloth->index, (size_t)count * sizeof *inside) : NULL;
    for (int i = 0; to && i < count; i++) {
        int32_t bits =
            cloth->slot_of[i] < 0 ? 0 : inside[cloth->first_particle + cloth->slot_of[i]];
        to = mempcpy(to, &bits, sizeof bits);
    }
}

static size_t save(const Sim *sim, Bytes state) {
    for (int i = 0; i < sim->def->cloth_count; i++)
        save_cloth(&state, sim, sim->cloths[i]);
    if (sim->contact)
        contact_state_save(&state, sim->contact);
    return state.size;
}

size_t sim_state_bytes(const Sim *sim) { return save(sim, (Bytes){0}); }

void sim_save(const Sim *sim, char *state) { save(sim, (Bytes){state, 0}); }

// One cloth's sections, once they are known to fit it.
typedef struct {
    double substep_seconds;
    bool has_rest, is_interpolated;
    SavedRest rest;
    SavedSpan span;
    const char *arrays[MAX_ARRAYS];
    const char *inside;
} SavedCloth;

static bool take_cloth(SavedCloth *saved, Bytes *rest, const Sim *sim, const Cloth *cloth,
                       double time) {
    size_t count = (size_t)cloth->def->mesh.vertex_count;
    bool fits =
        section_take_value(rest, "SUBS", cloth->index, &saved->substep_seconds, sizeof(double)) &&
        is_plausible_ratio(cloth->substep_seconds / saved->substep_seconds);
    saved->has_rest = cloth->def->may_sleep && section_take_value(rest, "REST", cloth->index,
                                                                  &saved->rest, sizeof saved->rest);
    saved->is_interpolated =
        section_take_value(rest, "SPAN", cloth->index, &saved->span, sizeof saved->span);
    if (saved->is_interpolated)
        fits &= saved->span.start < time && time < saved->span.end &&
                is_plausible_ratio((saved->span.end - saved->span.start) /
                                   cloth->def->rates.tick_seconds);
    StateArray arrays[MAX_ARRAYS];
    for (int k = 0,
             array_count = list_arrays(sim, cloth, saved->has_rest, saved->is_interpolated, arrays);
         k < array_count; k++) {
        Bytes section = section_take(rest, arrays[k].tag, cloth->index);
        saved->arrays[k] = section.data;
        fits &= section.size == count * sizeof(Float3);
    }
    Bytes section = section_take(rest, "INSD", cloth->index);
    saved->inside = section.data;
    return fits &&
           (sim->colliders.inside ? section.size == count * sizeof(int32_t) : !section.data);
}

static void restore_array(const Cloth *cloth, StateArray array, const char *saved, double ratio) {
    float scale = 1;
    for (int i = 0; i < array.substep_power; i++)
        scale *= (float)ratio;
    for (int i = 0; i < cloth->def->mesh.vertex_count; i++) {
        Float3 value;
        memcpy(&value, saved + (size_t)i * sizeof value, sizeof value);
        if (cloth->slot_of[i] >= 0)
            vec3_array_set(array.values, cloth->slot_of[i],
                           scale == 1 ? value : float3_scale(value, scale));
    }
}

static void restore_clock(const Sim *sim, Island *island, const SavedCloth *saved) {
    double tick = island_rates(island)->tick_seconds;
    int64_t now = island_tick_at(island, sim->steps);
    island->is_interpolated = saved->is_interpolated;
    island->tick = saved->is_interpolated ? (int64_t)round(saved->span.end / tick) : now;
    island->last_tick = saved->is_interpolated ? (int64_t)round(saved->span.start / tick) : now;
}

static void restore_cloth(const Sim *sim, Cloth *cloth, const SavedCloth *saved) {
    StateArray arrays[MAX_ARRAYS];
    for (int k = 0,
             count = list_arrays(sim, cloth, saved->has_rest, saved->is_interpolated, arrays);
         k < count; k++)
        restore_array(cloth, arrays[k], saved->arrays[k],
                      cloth->substep_seconds / saved->substep_seconds);
    int32_t *inside = sim->colliders.inside;
    for (int i = 0; inside && i < cloth->def->mesh.vertex_count; i++) {
        if (cloth->slot_of[i] >= 0)
            memcpy(&inside[cloth->first_particle + cloth->slot_of[i]],
                   saved->inside + (size_t)i * sizeof *inside, sizeof *inside);
    }
    Island *island = island_of(sim, cloth);
    restore_clock(sim, island, saved);
    cloth->is_asleep = saved->rest.is_asleep != 0;
    if (cloth->def->may_sleep)
        sleep_resume(&sim->rests[cloth->index], cloth,
                     saved->has_rest ? saved->rest.still_checks : -1);
    // The pins are as the last update left them.
    attachments_mark_held(cloth, (double)island->tick * cloth->def->rates.tick_seconds -
                                     cloth_update_seconds(cloth));
    cloth->diverged = false;
    cloth->def->model->clear_caches(cloth);
}

// Cloths of one island must be at one time.
static bool is_in_step(const Sim *sim, const SavedCloth *cloths, int index) {
    const SavedCloth *own = &cloths[index];
    const SavedCloth *first = &cloths[island_of(sim, sim->cloths[index])->cloths[0]->index];
    return own->is_interpolated == first->is_interpolated && own->span.start == first->span.start &&
           own->span.end == first->span.end;
}

Status sim_restore(Sim *sim, int64_t steps, Bytes state) {
    FloatMode mode = cpu_set_float_mode();
    double time = (double)steps * sim->def->timing.step_seconds;
    Arena scratch = {0};
    SavedCloth *cloths = ARENA_NEW(&scratch, SavedCloth, sim->def->cloth_count);
    SavedContact contact = {0};
    bool fits = cloths != NULL;
    for (int i = 0; fits && i < sim->def->cloth_count; i++)
        fits =
            take_cloth(&cloths[i], &state, sim, sim->cloths[i], time) && is_in_step(sim, cloths, i);
    if (fits && sim->contact)
        fits =
            contact_state_take(&contact, &state, sim->contact,
                               cloths[sim->islands[0].cloths[0]->index].substep_seconds, &scratch);
    Status status = scratch.failed || contact.impulses.failed || contact.intersections.failed
                        ? STATUS_SIMULATION_FAILED
                    : fits && state.size == 0 ? STATUS_OK
                                              : STATUS_BAD_INPUT;
    if (fits && status == STATUS_OK) {
        sim->steps = steps;
        sim->overstretch = (Overstretch){0};
        sim->crossings = -1;
        for (int i = 0; i < sim->def->cloth_count; i++)
            restore_cloth(sim, sim->cloths[i], &cloths[i]);
        if (sim->contact)
            contact_state_restore(sim->contact, &contact, time);
        if (sim->contact && contact_ran_out_of_memory(sim->contact))
            status = STATUS_SIMULATION_FAILED;
    }
    ARRAY_FREE(&contact.impulses);
    ARRAY_FREE(&contact.intersections);
    arena_free(&scratch);
    cpu_restore_float_mode(mode);
    return status;
}
