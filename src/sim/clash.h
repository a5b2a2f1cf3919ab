// Contact between whole surfaces, which never cross. docs/contact.md has the promise.
//
// A pair is a vertex and a triangle, or two edges. Each round goes like this:
//
// - pairs: List those that may come near, unless the last list still covers the round's motion.
// - presses: Take those that do for moving planes, which every substep respects, with friction.
// - guard: Follow each pair along its straight path, and mend the rare one that got through.
// - tangles: Now and then, if anything is known to cross, find what does, and let it work free.
//
// Pairs are always visited in one order, and what they do depends on geometry alone. So neither the
// age of the list nor the number of threads changes a result.
#pragma once

#include "sim/features.h"

// Pairs come in blocks, with one in each column.
typedef struct {
    int32_t points[4][MAX_LANES]; // of the first feature, and then of the second
    int32_t features[2][MAX_LANES];
    float gap[MAX_LANES];    // m that they keep apart, beyond the radius
    float radius[MAX_LANES]; // of a sphere or capsule
    int count;
} PairBlock;

typedef struct {
    int32_t points[4];
    int32_t features[2];
    float gap, radius;
} Pair;

// A pair in contact, as a plane that the weighted sum of its points may not pass.
typedef struct {
    Float4 normal;
    Float4 spin; // motion that a turning sphere or capsule adds at its surface
    Float4 load; // the change of relative motion that it has needed in each substep of late
    int32_t points[4];
    float weights[4];
    float fractions[4]; // each point's motion for a unit of that change
    float clearance;    // m
    float friction;
    float max;       // of that change
    bool unyielding; // whatever stops them closing comes on top of that
    uint64_t order;
} Press;

// What a press hands on to the next round.
typedef struct {
    uint64_t order;
    Float3 load;
    int32_t spare; // padding, so that a checkpoint has no unset bytes
} Memory;

// A pair that came too close, or a point that did so to a plane.
typedef struct {
    int32_t points[4];
    double weights[4];
    Vec3 normal;
    double min;   // m that the weighted sum of its points should reach along the normal
    double solid; // m; with less than this, it has gone through
    bool by_plane;
    Vec3 plane_move;
} Hit;

// An edge through a triangle, a feature in a sphere or capsule, or a vertex in another collider.
typedef struct {
    int32_t feature;
    int32_t other; // -1 for the last
} Tangle;

typedef Array(PairBlock) BlockArray;
typedef Array(Press) PressArray;
typedef Array(Hit) HitArray;
typedef Array(Tangle) TangleArray;

// The pairs whose first features are in a few leaves. It is one thread's work.
typedef struct {
    Range leaves;
    Kind kind; // of those
    BlockArray blocks;
    PressArray presses;
    HitArray hits;
    bool touched; // some pair was too close to tell its sides apart
} Chunk;

enum { KNOTTED = 1, SUNK = 2 };

#define SUNK_DEPTH 1e-6 // m; less is rounding

// Points that the guard moves as one.
typedef struct {
    int32_t leader; // numbered from 1; 0 if the point is in none
    int drivers;    // pins and colliders that it must keep up with
    double mass;
    Vec3 momentum, driven; // the sums of its points' moves by mass, and of its drivers' moves
} Zone;

typedef struct Clash {
    Features features;
    int rounds, substeps; // of a step, and of a round
    double substep_seconds;

    Chunk *chunks;
    int chunk_count;
    // The list holds while each point is within its leeway of listed_at + age*velocity.
    Float4 *listed_at, *velocity, *horizon;
    int age, lifetime; // rounds
    bool stale;

    Array(Memory) memories;     // in order
    IntArray pressed;           // the points that have presses
    bool *is_pressed, *is_held; // by point; the second by friction, in this substep
    Float4 *motion, *loads;     // by point

    Zone *zones;    // by point
    IntArray zoned; // the points that are in one
    bool guarding;  // another pass is needed
    bool gave_up;

    TangleArray tangles;
    uint8_t *knots; // by point: KNOTTED and SUNK
    Float4 *ways;   // by knotted point: where it should go to come free
    bool unsure;    // something may have crossed since they were found
    Intersections at_start;
    int64_t step; // that is being taken, from 1
    PenetrationEvent breach;
    _Atomic bool out_of_memory;
} Clash;

// False if memory ran out.
bool clash_build(Sim *sim);
void clash_free(Clash *clash);

// For the whole team: takes a step of all cloths with a whole surface.
void clash_step(Sim *sim, int64_t step, Isa isa, const Worker *worker);

// After the bodies and the tangles have been restored.
void clash_resume(Sim *sim);

static inline void clash_note_breach(Clash *clash, Vec3 place, bool forced) {
    if (clash->breach.step == 0)
        clash->breach = (PenetrationEvent){clash->step, place, forced};
}

// For the whole team: makes the list cover the paths from `start` to `end`.
void pairs_update(Clash *clash, Isa isa, const Worker *worker);

static inline Pair pair_in(const PairBlock *block, int column) {
    return (Pair){{block->points[0][column], block->points[1][column], block->points[2][column],
                   block->points[3][column]},
                  {block->features[0][column], block->features[1][column]},
                  block->gap[column],
                  block->radius[column]};
}

// Whether it is so near a tangle that it must be free to pass.
bool tangles_excuse(const Clash *clash, const Pair *pair);

// Counts what crosses at `end`, and lists it if there is a list.
Intersections tangles_find(Clash *clash, TangleArray *list, Isa isa);
Intersections tangles_find_touches(const Clash *clash, Isa isa);
void tangles_mark_knots(Clash *clash);

// Adds presses that shorten the lines along which surfaces cross.
void tangles_press(Clash *clash, PressArray *presses);

// Fills in its shares, and adds it unless nothing in it can move.
void presses_add(const Clash *clash, PressArray *presses, Press press);

// Takes a pair that is or will be near, with the weights and the span of its nearest points.
void presses_consider(const Clash *clash, Chunk *chunk, const Pair *pair, const float weights[4],
                      Float3 span);

// Before a round's first substep, and after each.
void presses_begin(Clash *clash);
void presses_apply(Clash *clash, bool is_last);

// For the whole team.
void guard_round(Clash *clash, Isa isa, const Worker *worker);

// Takes a pair that no plane is known to keep apart.
void guard_examine(const Clash *clash, Chunk *chunk, const Pair *pair);

// The weights of a pair's points whose sum is the span from the second feature to the first, at
// their nearest.
Vec3 nearest_span(Kind kind, const Vec3 points[4], double weights[4]);

typedef void ChunkStage(const Clash *clash, Chunk *chunk);
ISA_DECLARE(ChunkStage, pairs_list);
ISA_DECLARE(ChunkStage, pairs_find_presses);
ISA_DECLARE(ChunkStage, pairs_find_hits);
