#include "sim/state.h"

#include "base/cpu.h"
#include "cloth/attachments.h"
#include "collision/primitive_names.h"
#include "sim/internal.h"
#include "sim/sections.h"

typedef struct {
    PrimitiveName pair[2];
    Float3 impulse;
} SavedImpulse;

// The second name is all zeros for a vertex inside a collider.
typedef struct {
    PrimitiveName pair[2];
} SavedIntersection;

static void save_cloth(Bytes *state, const Cloth *cloth, const int32_t *inside) {
    int count = cloth->def->mesh.vertex_count;
    section_append_substep(state, cloth->index, cloth->substep_seconds);
    StateArray arrays[MAX_STATE_ARRAYS];
    for (int k = 0, array_count = cloth_list_state(cloth, arrays); k < array_count; k++) {
        char *to =
            section_append(state, arrays[k].tag, cloth->index, (size_t)count * sizeof(Float3));
        for (int i = 0; to && i < count; i++) {
            int slot = cloth->slot_of[i];
            Float3 value = slot < 0 ? (Float3){0} : vec3_array_get(arrays[k].values, slot);
            to = mempcpy(to, &value, sizeof value);
        }
    }
    char *to =
        inside ? section_append(state, "INSD", cloth->index, (size_t)count * sizeof *inside) : NULL;
    for (int i = 0; to && i < count; i++) {
        int32_t bits =
            cloth->slot_of[i] < 0 ? 0 : inside[cloth->first_particle + cloth->slot_of[i]];
        to = mempcpy(to, &bits, sizeof bits);
    }
}

static void save_contact(Bytes *state, const Contact *contact) {
    const CollisionMesh *mesh = &contact->surfaces.mesh;
    const ImpulseCache *cache = &contact->solver.cache;
    char *to =
        section_append(state, "IMPL", ALL_CLOTHS, (size_t)cache->count * sizeof(SavedImpulse));
    for (int i = 0; to && i < cache->count; i++) {
        int32_t pair[2];
        bvh_pair_of(cache->items[i].pair_key, pair);
        SavedImpulse saved = {{primitive_name(mesh, pair[0]), primitive_name(mesh, pair[1])},
                              cache->items[i].impulse};
        to = mempcpy(to, &saved, sizeof saved);
    }
    const IntersectionArray *list = &contact->intersections.list;
    to = section_append(state, "XING", ALL_CLOTHS, (size_t)list->count * sizeof(SavedIntersection));
    for (int i = 0; to && i < list->count; i++) {
        SavedIntersection saved = {{primitive_name(mesh, list->items[i].primitive)}};
        if (list->items[i].other >= 0)
            saved.pair[1] = primitive_name(mesh, list->items[i].other);
        to = mempcpy(to, &saved, sizeof saved);
    }
    if (contact->needs_intersection_test)
        section_append(state, "TEST", ALL_CLOTHS, 0);
}

static size_t save(const Sim *sim, Bytes state) {
    for (int i = 0; i < sim->def->cloth_count; i++)
        save_cloth(&state, sim->cloths[i], sim->colliders.inside);
    if (sim->contact)
        save_contact(&state, sim->contact);
    return state.size;
}

size_t sim_state_bytes(const Sim *sim) { return save(sim, (Bytes){0}); }

void sim_save(const Sim *sim, char *state) { save(sim, (Bytes){state, 0}); }

// One cloth's sections, once they are known to fit it.
typedef struct {
    double substep_ratio; // the cloth's substep over the saved one
    const char *arrays[MAX_STATE_ARRAYS];
    const char *inside;
} SavedCloth;

static bool take_cloth(SavedCloth *saved, Bytes *rest, const Cloth *cloth, bool has_meshes) {
    size_t count = (size_t)cloth->def->mesh.vertex_count;
    double substep_seconds = cloth->substep_seconds;
    Bytes section = section_take(rest, "SUBS", cloth->index);
    if (section.size != sizeof substep_seconds)
        return false;
    memcpy(&substep_seconds, section.data, sizeof substep_seconds);
    saved->substep_ratio = cloth->substep_seconds / substep_seconds;
    bool fits = saved->substep_ratio >= 1.0 / MAX_SUBSTEPS && saved->substep_ratio <= MAX_SUBSTEPS;
    StateArray arrays[MAX_STATE_ARRAYS];
    for (int k = 0, array_count = cloth_list_state(cloth, arrays); k < array_count; k++) {
        section = section_take(rest, arrays[k].tag, cloth->index);
        saved->arrays[k] = section.data;
        fits &= section.size == count * sizeof(Float3);
    }
    section = section_take(rest, "INSD", cloth->index);
    saved->inside = section.data;
    return fits && (has_meshes ? section.size == count * sizeof(int32_t) : !section.data);
}

static void restore_cloth(Cloth *cloth, const SavedCloth *saved, int32_t *inside, double time) {
    StateArray arrays[MAX_STATE_ARRAYS];
    for (int k = 0, array_count = cloth_list_state(cloth, arrays); k < array_count; k++) {
        float scale = 1;
        for (int i = 0; i < arrays[k].substep_power; i++)
            scale *= (float)saved->substep_ratio;
        for (int i = 0; i < cloth->def->mesh.vertex_count; i++) {
            Float3 value;
            memcpy(&value, saved->arrays[k] + (size_t)i * sizeof value, sizeof value);
            if (cloth->slot_of[i] >= 0)
                vec3_array_set(arrays[k].values, cloth->slot_of[i],
                               scale == 1 ? value : float3_scale(value, scale));
        }
    }
    for (int i = 0; inside && i < cloth->def->mesh.vertex_count; i++) {
        if (cloth->slot_of[i] >= 0)
            memcpy(&inside[cloth->first_particle + cloth->slot_of[i]],
                   saved->inside + (size_t)i * sizeof *inside, sizeof *inside);
    }
    attachments_mark_held(cloth,
                          time - cloth_update_seconds(cloth)); // as the last update left them
    cloth->diverged = false;
    cloth->def->model->clear_caches(cloth);
}

// The contact sections, with their primitives found again.
typedef struct {
    bool is_present;
    ImpulseCache cache;
    IntersectionArray intersections;
    bool needs_intersection_test;
} SavedContact;

static int by_key(const void *first, const void *second) {
    uint64_t a = ((const CachedImpulse *)first)->pair_key;
    uint64_t b = ((const CachedImpulse *)second)->pair_key;
    return (a > b) - (a < b);
}

static bool read_impulses(ImpulseCache *cache, Bytes section, const PrimitiveIndex *index,
                          float scale) {
    SavedImpulse saved;
    for (size_t at = 0; at + sizeof saved <= section.size; at += sizeof saved) {
        memcpy(&saved, section.data + at, sizeof saved);
        int first = primitive_index_find(index, saved.pair[0]);
        int second = primitive_index_find(index, saved.pair[1]);
        if (first < 0 || second < 0)
            return false;
        // Of two edges, the one with the lower number comes first.
        bool swapped = saved.pair[0].corner_count == 2 && first > second;
        ARRAY_PUSH(cache, (CachedImpulse){swapped ? bvh_pair_key(second, first)
                                                  : bvh_pair_key(first, second),
                                          float3_scale(saved.impulse, swapped ? -scale : scale)});
    }
    if (cache->count > 0)
        qsort(cache->items, (size_t)cache->count, sizeof *cache->items, by_key);
    return section.size % sizeof saved == 0;
}

static bool read_intersections(IntersectionArray *list, Bytes section,
                               const PrimitiveIndex *index) {
    SavedIntersection saved;
    for (size_t at = 0; at + sizeof saved <= section.size; at += sizeof saved) {
        memcpy(&saved, section.data + at, sizeof saved);
        Intersection found = {primitive_index_find(index, saved.pair[0]),
                              primitive_index_find(index, saved.pair[1])};
        if (found.primitive < 0 || (found.other < 0 && saved.pair[1].corner_count != 0))
            return false;
        ARRAY_PUSH(list, found);
    }
    return section.size % sizeof saved == 0;
}

static bool take_contact(SavedContact *saved, Bytes *rest, const Contact *contact,
                         double substep_ratio, Arena *scratch) {
    Bytes impulses = section_take(rest, "IMPL", ALL_CLOTHS);
    Bytes intersections = section_take(rest, "XING", ALL_CLOTHS);
    saved->is_present = intersections.data != NULL;
    saved->needs_intersection_test = section_take(rest, "TEST", ALL_CLOTHS).data != NULL;
    if (impulses.size + intersections.size == 0)
        return true;
    PrimitiveIndex index = primitive_index_make(&contact->surfaces.mesh, scratch);
    return !scratch->failed &&
           read_impulses(&saved->cache, impulses, &index, (float)(substep_ratio * substep_ratio)) &&
           read_intersections(&saved->intersections, intersections, &index);
}

// The simulation and `saved` swap their lists.
static void restore_contact(Contact *contact, SavedContact *saved, double time) {
    SavedContact replaced = {.cache = contact->solver.cache,
                             .intersections = contact->intersections.list};
    contact->solver.cache = saved->cache;
    contact->intersections.list = saved->intersections;
    contact->needs_intersection_test = saved->needs_intersection_test;
    contact_resume(contact, time);
    if (!saved->is_present)
        contact_find_intersections(contact, isa_best());
    *saved = replaced;
}

Status sim_restore(Sim *sim, int64_t steps, Bytes state) {
    FloatMode mode = cpu_set_float_mode();
    Arena scratch = {0};
    SavedCloth *cloths = ARENA_NEW(&scratch, SavedCloth, sim->def->cloth_count);
    SavedContact contact = {0};
    bool fits = cloths != NULL;
    for (int i = 0; fits && i < sim->def->cloth_count; i++)
        fits = take_cloth(&cloths[i], &state, sim->cloths[i], sim->colliders.inside != NULL);
    if (fits && sim->contact)
        fits = take_contact(&contact, &state, sim->contact,
                            cloths[sim->islands[0].cloths[0]->index].substep_ratio, &scratch);
    Status status = scratch.failed || contact.cache.failed || contact.intersections.failed
                        ? STATUS_SIMULATION_FAILED
                    : fits && state.size == 0 ? STATUS_OK
                                              : STATUS_BAD_INPUT;
    if (fits && status == STATUS_OK) {
        double time = (double)steps * sim->def->step_seconds;
        sim->steps = steps;
        sim->overstretch = (Overstretch){0};
        for (int i = 0; i < sim->def->cloth_count; i++)
            restore_cloth(sim->cloths[i], &cloths[i], sim->colliders.inside, time);
        if (sim->contact)
            restore_contact(sim->contact, &contact, time);
        if (sim->contact && contact_ran_out_of_memory(sim->contact))
            status = STATUS_SIMULATION_FAILED;
    }
    ARRAY_FREE(&contact.cache);
    ARRAY_FREE(&contact.intersections);
    arena_free(&scratch);
    cpu_restore_float_mode(mode);
    return status;
}
