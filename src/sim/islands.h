// Groups cloths into islands, which are stepped together and share their surface contact.
//
// Cloths that cannot reach each other are in different islands, each with its own collision steps.
// So they affect neither each other's results nor each other's cost. Two islands join before they
// could touch, and an island splits once its cloths are far apart.
#pragma once

#include "contact/contact.h"

typedef struct {
    Arena arena;
    Cloth **cloths; // in the definition's order
    int cloth_count;
    Contact *contact; // NULL for a cloth that may pass through cloth, which is always by itself

    // The start and the end of its last collision step, in ticks. It is interpolated if the
    // simulation's step falls between them.
    int64_t last_tick, tick;
    bool is_interpolated;

    bool has_reaches;    // its cloths' are up to date
    int crossings;       // as last counted, or -1 if anything has moved since
    int candidate_count; // in the last collision step
} Island;

typedef struct {
    Arena arena;
    Cloth **cloths; // all of them
    int cloth_count;
    ColliderSet *colliders;
    int32_t *leaders; // by cloth: the first cloth of its island
    Island *items;    // by leader; the others have no cloths
    Bounds *reaches;  // by cloth: what it may touch in the next two collision steps
    int32_t *parts;   // by cloth; scratch
    bool out_of_memory;
} Islands;

// The cloths of one island must have the same leader, which is the first of them. With no
// `leaders`, cloths are grouped by where they are now. Returns false if memory ran out. Free them
// whatever the result, and call island_resume before the first step.
bool islands_build(Islands *islands, Cloth **cloths, int count, ColliderSet *colliders,
                   const int32_t *leaders);
void islands_free(Islands *islands);
bool islands_ran_out_of_memory(const Islands *islands);

// Finds the intersections that an island's cloths have now.
void island_resume(Island *island);

// Returns the island that is furthest behind, or NULL once all have reached `step`. It first splits
// it, or joins it to those that it could touch. If such a one is ahead, `last_tick` is where to
// stop and meet it.
Island *islands_next(Islands *islands, int64_t step, int64_t *last_tick);

// Call this after each collision step in which the island was awake.
void island_end_step(Islands *islands, Island *island);

// Whether any cloth of the island keeps a gap, and so needs the contact solver.
bool island_keeps_gaps(const Island *island);

// Whether it is springs that have crossed nothing yet. Those are advanced a step at a time, so that
// they have the course's bits wherever a run stops, and CCD follows each collision step.
bool island_is_stepwise(const Island *island);

// The most ticks in one of the island's collision steps.
int island_collision_ticks(const Island *island);

// A box that holds the cloth for two collision steps of this length, with much to spare.
Bounds cloth_reach(const Cloth *cloth, double seconds);

static inline Island *island_of(const Islands *islands, const Cloth *cloth) {
    return &islands->items[islands->leaders[cloth->index]];
}

static inline const Rates *island_rates(const Island *island) {
    return &island->cloths[0]->def->rates;
}

static inline int64_t island_tick_at(const Island *island, int64_t step) {
    return step * island_rates(island)->ticks_per_step;
}

// The first island that has cloths, from this item on, or NULL.
static inline Island *islands_from(const Islands *islands, Island *item) {
    while (item < islands->items + islands->cloth_count && item->cloth_count == 0)
        item++;
    return item < islands->items + islands->cloth_count ? item : NULL;
}

#define FOR_EACH_ISLAND(island, islands)                                                           \
    for (Island * (island) = islands_from(islands, (islands)->items); island;                      \
         (island) = islands_from(islands, (island) + 1))
