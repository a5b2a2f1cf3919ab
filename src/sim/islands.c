#include "sim/islands.h"

#include <string.h>

static const double SPEED_TO_SPARE = 2; // m/s that a cloth may gain unforeseen

// Metres around a cloth's reach. Islands part further off than they join, so that they do neither
// often.
static const double JOIN_MARGIN = 0.03;
static const double SPLIT_MARGIN = 0.1;
static const double SPLIT_SECONDS = 0.1; // between looks for parts

Bounds cloth_reach(const Cloth *cloth, double seconds) {
    ClothExtent extent = ISA_PICK(cloth_extent, isa_best())(cloth);
    return bounds_grown(extent.bounds, contact_reach((float)cloth->def->thickness) +
                                           2 * (extent.max_speed + SPEED_TO_SPARE) * seconds);
}

bool island_keeps_gaps(const Island *island) {
    bool any = false;
    for (int i = 0; i < island->cloth_count; i++)
        any |= island->cloths[i]->keeps_gap;
    return any;
}

bool island_is_stepwise(const Island *island) {
    return island->contact && !island_keeps_gaps(island) &&
           island_rates(island)->ticks_per_step == 1;
}

int island_collision_ticks(const Island *island) {
    return island->contact ? island->contact->surfaces.collision_ticks
                           : island_rates(island)->collision_ticks;
}

static void free_island(Island *island) {
    if (island->contact)
        contact_free(island->contact);
    arena_free(&island->arena);
    *island = (Island){0};
}

// Replaces a leader's island with one that has the cloths that name it, and no contact yet.
static void gather(Islands *islands, int leader, int64_t last_tick, int64_t tick) {
    Island *island = &islands->items[leader];
    free_island(island);
    *island = (Island){.last_tick = last_tick, .tick = tick, .crossings = -1};
    island->cloths = ARENA_NEW(&island->arena, Cloth *, islands->cloth_count - leader);
    islands->out_of_memory |= island->arena.failed;
    for (int i = leader; island->cloths && i < islands->cloth_count; i++) {
        if (islands->leaders[i] == leader)
            island->cloths[island->cloth_count++] = islands->cloths[i];
    }
}

// Returns whether it built one.
static bool add_contact(Islands *islands, Island *island) {
    if (islands->out_of_memory || island->contact || !cloth_is_impenetrable(island->cloths[0]->def))
        return false;
    island->contact = ARENA_NEW(&island->arena, Contact, 1);
    islands->out_of_memory =
        !island->contact || !contact_build(island->contact, island->cloths, island->cloth_count,
                                           islands->colliders, &island->arena);
    return !islands->out_of_memory;
}

void island_resume(Island *island) {
    if (island->contact)
        contact_resume(island->contact, (double)island->tick * island_rates(island)->tick_seconds,
                       false);
}

// A collider may strike a cloth, and carry it along.
static double collider_travel(const ColliderSet *colliders, double time, double seconds) {
    double travel = 0;
    for (const ColliderState *state = colliders->states;
         state < colliders->states + colliders->count; state++) {
        if (state->collider->core.track.count > 0)
            travel = fmax(
                travel, vec3_distance(collider_transform(state->collider, time).origin,
                                      collider_transform(state->collider, time + seconds).origin));
    }
    return travel;
}

static void find_reaches(const Islands *islands, Island *island) {
    for (int i = 0; i < island->cloth_count && !island->has_reaches; i++) {
        const Cloth *cloth = island->cloths[i];
        const Rates *rates = &cloth->def->rates;
        double seconds = rates->collision_ticks * rates->tick_seconds;
        double travel = collider_travel(islands->colliders,
                                        (double)island->tick * rates->tick_seconds, 2 * seconds);
        islands->reaches[cloth->index] =
            bounds_grown(cloth_reach(cloth, seconds), JOIN_MARGIN + travel);
    }
    island->has_reaches = true;
}

static bool may_touch(const Islands *islands, Island *island, Island *other) {
    if (island == other || !cloth_is_impenetrable(island->cloths[0]->def) ||
        !cloth_is_impenetrable(other->cloths[0]->def))
        return false;
    find_reaches(islands, island);
    find_reaches(islands, other);
    for (int i = 0; i < island->cloth_count; i++) {
        for (int k = 0; k < other->cloth_count; k++) {
            if (bounds_overlap(islands->reaches[island->cloths[i]->index],
                               islands->reaches[other->cloths[k]->index]))
                return true;
        }
    }
    return false;
}

static Island *join(Islands *islands, Island *a, Island *b) {
    Island *first = a < b ? a : b;
    Island *second = a < b ? b : a;
    int leader = (int)(first - islands->items);
    for (int i = 0; i < second->cloth_count; i++)
        islands->leaders[second->cloths[i]->index] = leader;
    free_island(second);
    gather(islands, leader, first->tick, first->tick);
    return first;
}

// Returns the joined island, and lowers `last_tick` to that of any neighbour that is ahead.
static Island *join_neighbours(Islands *islands, Island *island, int64_t *last_tick) {
    FOR_EACH_ISLAND (other, islands) {
        if (islands->out_of_memory || !may_touch(islands, island, other))
            continue;
        if (other->tick == island->tick)
            return join_neighbours(islands, join(islands, island, other), last_tick);
        *last_tick = other->tick < *last_tick ? other->tick : *last_tick;
    }
    return island;
}

bool islands_build(Islands *islands, Cloth **cloths, int count, ColliderSet *colliders,
                   const int32_t *leaders) {
    *islands = (Islands){.cloths = cloths, .colliders = colliders};
    islands->leaders = ARENA_NEW(&islands->arena, int32_t, count);
    islands->items = ARENA_NEW(&islands->arena, Island, count);
    islands->reaches = ARENA_NEW(&islands->arena, Bounds, count);
    islands->parts = ARENA_NEW(&islands->arena, int32_t, count);
    if (islands->arena.failed)
        return false;
    islands->cloth_count = count;
    for (int i = 0; i < count; i++)
        islands->leaders[i] = leaders ? leaders[i] : i;
    for (int i = 0; i < count; i++)
        gather(islands, i, 0, 0);
    FOR_EACH_ISLAND (island, islands) {
        if (!leaders)
            join_neighbours(islands, island, &(int64_t){0});
    }
    FOR_EACH_ISLAND (island, islands)
        add_contact(islands, island);
    return !islands->out_of_memory;
}

void islands_free(Islands *islands) {
    for (int i = 0; i < islands->cloth_count; i++)
        free_island(&islands->items[i]);
    arena_free(&islands->arena);
}

bool islands_ran_out_of_memory(const Islands *islands) {
    bool failed = islands->out_of_memory;
    FOR_EACH_ISLAND (island, islands) {
        failed = failed || (island->contact && contact_ran_out_of_memory(island->contact));
    }
    return failed;
}

// Gives the part to the cloth, and to all that a chain of near cloths links it with.
static void mark_part(const Islands *islands, const Island *island, int cloth, int part) {
    islands->parts[cloth] = part;
    Bounds reach = bounds_grown(islands->reaches[cloth], SPLIT_MARGIN);
    for (int i = 0; i < island->cloth_count; i++) {
        int other = island->cloths[i]->index;
        if (islands->parts[other] < 0 && bounds_overlap(reach, islands->reaches[other]))
            mark_part(islands, island, other, part);
    }
}

// Names each part's leader in `leaders`. Returns whether there are several.
static bool find_parts(const Islands *islands, Island *island) {
    find_reaches(islands, island);
    memset(islands->parts, -1, (size_t)islands->cloth_count * sizeof *islands->parts);
    int count = 0;
    for (int i = 0; i < island->cloth_count; i++) {
        int cloth = island->cloths[i]->index;
        if (islands->parts[cloth] < 0) {
            mark_part(islands, island, cloth, cloth);
            count++;
        }
        islands->leaders[cloth] = islands->parts[cloth];
    }
    return count > 1;
}

// The first part takes the island's place.
static void split(Islands *islands, Island *island) {
    int64_t period = (int64_t)ceil(SPLIT_SECONDS / island_rates(island)->tick_seconds - 1e-9);
    int64_t tick = island->tick;
    if (island->cloth_count == 1 || tick % period >= island_collision_ticks(island) ||
        !find_parts(islands, island))
        return;
    free_island(island);
    for (int i = 0; i < islands->cloth_count; i++) {
        if (islands->leaders[i] == i && islands->items[i].cloth_count == 0)
            gather(islands, i, tick, tick);
    }
}

// Islands that could touch have ticks of one length, and the order of others does not matter.
Island *islands_next(Islands *islands, int64_t step, int64_t *last_tick) {
    Island *next = NULL;
    FOR_EACH_ISLAND (island, islands) {
        if (island->tick < island_tick_at(island, step) && (!next || island->tick < next->tick))
            next = island;
    }
    *last_tick = INT64_MAX;
    if (!next)
        return NULL;
    split(islands, next);
    if (!islands->out_of_memory)
        next = join_neighbours(islands, next, last_tick);
    if (add_contact(islands, next))
        island_resume(next);
    return islands->out_of_memory ? NULL : next;
}

void island_end_step(Islands *islands, Island *island) {
    island->has_reaches = false;
    if (!island->contact || !island->contact->is_stale)
        return;
    gather(islands, (int)(island - islands->items), island->last_tick, island->tick);
    if (add_contact(islands, island))
        island_resume(island);
}
