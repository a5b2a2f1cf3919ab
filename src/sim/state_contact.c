#include "sim/state_contact.h"

#include "collision/primitive_names.h"
#include "sim/sections.h"

typedef struct {
    PrimitiveName pair[2];
    Float3 impulse;
} SavedImpulse;

// The second name is all zeros for a vertex inside a collider.
typedef struct {
    PrimitiveName pair[2];
} SavedIntersection;

// An island's sections bear the number of its first cloth.
static int owner_of(const Contact *contact) { return contact->surfaces.cloths[0]->index; }

static void save_impulses(Bytes *state, const Contact *contact) {
    const CollisionMesh *mesh = &contact->surfaces.mesh;
    const ConstraintList *lists = contact->solver.lists;
    size_t count = 0;
    for (const ConstraintList *list = lists; list < lists + contact->solver.list_count; list++)
        count += (size_t)list->cache.count;
    char *to = section_append(state, "IMPL", owner_of(contact), count * sizeof(SavedImpulse));
    for (const ConstraintList *list = lists; to && list < lists + contact->solver.list_count;
         list++) {
        for (int i = 0; i < list->cache.count; i++) {
            int32_t pair[2];
            bvh_pair_of(list->cache.items[i].pair_key, pair);
            SavedImpulse saved = {{primitive_name(mesh, pair[0]), primitive_name(mesh, pair[1])},
                                  list->cache.items[i].impulse};
            to = mempcpy(to, &saved, sizeof saved);
        }
    }
}

void contact_state_save(Bytes *state, const Contact *contact) {
    const CollisionMesh *mesh = &contact->surfaces.mesh;
    section_append_value(state, "TICK", owner_of(contact), &contact->surfaces.tick_seconds,
                         sizeof(double));
    section_append_value(state, "MAXT", owner_of(contact), &contact->max_ticks,
                         sizeof contact->max_ticks);
    section_append_value(state, "SETL", owner_of(contact), &contact->settling_ticks,
                         sizeof(int32_t));
    save_impulses(state, contact);
    const IntersectionArray *list = &contact->intersections.list;
    char *to = section_append(state, "XING", owner_of(contact),
                              (size_t)list->count * sizeof(SavedIntersection));
    for (int i = 0; to && i < list->count; i++) {
        SavedIntersection saved = {{primitive_name(mesh, list->items[i].primitive)}};
        if (list->items[i].other >= 0)
            saved.pair[1] = primitive_name(mesh, list->items[i].other);
        to = mempcpy(to, &saved, sizeof saved);
    }
    if (contact->needs_intersection_test)
        section_append(state, "TEST", owner_of(contact), 0);
}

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

bool contact_state_take(SavedContact *saved, Bytes *rest, const Contact *contact, Arena *scratch) {
    double seconds = contact->surfaces.tick_seconds;
    section_take_value(rest, "TICK", owner_of(contact), &seconds, sizeof seconds);
    saved->max_ticks = contact->surfaces.collision_ticks;
    section_take_value(rest, "MAXT", owner_of(contact), &saved->max_ticks, sizeof saved->max_ticks);
    section_take_value(rest, "SETL", owner_of(contact), &saved->settling_ticks, sizeof(int32_t));
    double ratio = contact->surfaces.tick_seconds / seconds;
    Bytes impulses = section_take(rest, "IMPL", owner_of(contact));
    Bytes intersections = section_take(rest, "XING", owner_of(contact));
    saved->is_present = intersections.data != NULL;
    saved->needs_intersection_test = section_take(rest, "TEST", owner_of(contact)).data != NULL;
    if (impulses.size + intersections.size == 0)
        return true;
    PrimitiveIndex index = primitive_index_make(&contact->surfaces.mesh, scratch);
    return !scratch->failed && is_plausible_ratio(ratio) &&
           read_impulses(&saved->impulses, impulses, &index, (float)(ratio * ratio)) &&
           read_intersections(&saved->intersections, intersections, &index);
}

// Each task's cache gets the impulses whose first primitives are in its leaves.
static void restore_impulses(Contact *contact, const ImpulseCache *all) {
    int next = 0;
    for (int i = 0; i < contact->broad_phase.task_count; i++) {
        ConstraintList *list = &contact->solver.lists[i];
        Range leaves = contact->broad_phase.tasks[i].leaves;
        list->cache.count = 0;
        for (; next < all->count &&
               all->items[next].pair_key < bvh_pair_key(MAX_LANES * leaves.end, 0);
             next++)
            ARRAY_PUSH(&list->cache, all->items[next]);
    }
}

void contact_state_restore(Contact *contact, SavedContact *saved, double time) {
    IntersectionArray replaced = contact->intersections.list;
    contact->intersections.list = saved->intersections;
    saved->intersections = replaced;
    contact->needs_intersection_test = saved->needs_intersection_test;
    contact->max_ticks = clamp_int(saved->max_ticks, 1, contact->surfaces.collision_ticks);
    contact->settling_ticks = clamp_int(saved->settling_ticks, 0, INT32_MAX - contact->max_ticks);
    restore_impulses(contact, &saved->impulses);
    contact_resume(contact, time, saved->is_present);
}
