#include "springs/particle_collision.h"

#include <string.h>

enum { CHUNK_POINTS = 512, MIN_BUCKETS = 256 };

static const double MAX_DISTANCE = 0.95; // spacings; neighbours at rest must not touch

// Pairs are listed out to this many grid spacings. In flat cloth that stops short of the nearest
// points that no spring joins, at √5.
static const float LIST_SPACINGS = 2;
static const float SKIN_MARGIN = 0.9F; // of the skin is used; the rest covers rounding

static int point_count(const Lattice *lattice) { return lattice->columns * lattice->rows; }

static void hash_init(SpatialHash *hash, const Lattice *lattice, float voxel, Arena *arena) {
    int buckets = MIN_BUCKETS;
    while (buckets < point_count(lattice))
        buckets *= 2;
    int sorted = point_count(lattice) + MAX_LANES;
    *hash = (SpatialHash){
        .voxel = voxel,
        .bucket_count = buckets,
        // The ratios of the R2 sequence spread a sheet in any plane evenly, and give the 27 voxels
        // around a point 27 different buckets.
        .y_step = (int)(0.7548776662 * buckets) | 1,
        .z_step = (int)(0.5698402910 * buckets) | 1,
        .starts = ARENA_NEW(arena, int32_t, buckets + 2),
        .bucket_of = ARENA_NEW(arena, int32_t, lattice->slot_count),
        .position = vec3_array_new(arena, sorted),
        .slot = ARENA_NEW(arena, int32_t, sorted),
        .column = ARENA_NEW(arena, float, sorted),
        .row = ARENA_NEW(arena, float, sorted),
    };
}

bool particle_collision_init(const Cloth *cloth, Arena *arena) {
    const SpringGrid *grid = &cloth->def->grid;
    const Lattice *lattice = &springs_of(cloth)->lattice;
    ParticleCollision *collision = &springs_of(cloth)->collision;
    double spacing = grid_spacing(grid);
    if (grid->self_collision)
        collision->distance = (float)fmin(2 * cloth->def->thickness, MAX_DISTANCE * spacing);
    if (collision->distance == 0)
        return true;
    double references = cloth->substep_seconds / REFERENCE_SECONDS;
    collision->push_fraction = (float)(PUSH_FRACTION * references * references);
    float radius = LIST_SPACINGS * (float)spacing;
    collision->skin = SKIN_MARGIN * (radius - collision->distance);
    hash_init(&collision->hash, lattice, radius, arena);
    collision->chunk_count = ceil_div(point_count(lattice), CHUNK_POINTS);
    collision->pairs = ARENA_NEW(arena, IntArray, collision->chunk_count);
    collision->listed_at = vec3_array_new(arena, lattice->slot_count);
    collision->drifts = ARENA_NEW(arena, Bounds, lattice->band_count);
    collision->push_x = ARENA_NEW(arena, int32_t, lattice->slot_count);
    collision->push_y = ARENA_NEW(arena, int32_t, lattice->slot_count);
    collision->push_z = ARENA_NEW(arena, int32_t, lattice->slot_count);
    collision->push_count = ARENA_NEW(arena, int32_t, lattice->slot_count);
    return !arena->failed;
}

void particle_collision_free(ParticleCollision *collision) {
    for (int i = 0; collision->pairs && i < collision->chunk_count; i++)
        ARRAY_FREE(&collision->pairs[i]);
}

// No two points have moved against each other by more than the diagonal of the box around all
// their drifts. Cloth that falls as one keeps its list.
static bool pairs_are_stale(const ParticleCollision *collision, int band_count) {
    Bounds all = collision->drifts[0];
    for (int band = 1; band < band_count; band++)
        all = (Bounds){vec3_min(all.low, collision->drifts[band].low),
                       vec3_max(all.high, collision->drifts[band].high)};
    return !collision->is_listed || vec3_distance(all.low, all.high) > collision->skin;
}

// A counting sort.
static void sort_by_bucket(SpatialHash *hash, const Lattice *lattice, Vec3Array position) {
    int32_t *starts = hash->starts;
    memset(starts, 0, (size_t)(hash->bucket_count + 2) * sizeof *starts);
    for (int row = 0; row < lattice->rows; row++) {
        for (int column = 0; column < lattice->columns; column++)
            starts[hash->bucket_of[lattice_slot(lattice, column, row)] + 2]++;
    }
    for (int bucket = 2; bucket <= hash->bucket_count; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (int row = 0; row < lattice->rows; row++) {
        for (int column = 0; column < lattice->columns; column++) {
            int slot = lattice_slot(lattice, column, row);
            int bucket = hash->bucket_of[slot];
            int place = starts[bucket + 1]++;
            vec3_array_set(hash->position, place, vec3_array_get(position, slot));
            hash->slot[place] = slot;
            hash->column[place] = (float)column;
            hash->row[place] = (float)row;
        }
    }
}

static void list_pairs(Cloth *cloth, Isa isa, const Worker *worker) {
    ParticleCollision *collision = &springs_of(cloth)->collision;
    const Lattice *lattice = &springs_of(cloth)->lattice;
    Range bands = team_partition(worker, lattice->band_count);
    for (int band = bands.begin; band < bands.end; band++)
        ISA_PICK(particle_collision_hash_band, isa)(cloth, band);
    team_barrier(worker);
    if (worker->index == 0) {
        sort_by_bucket(&collision->hash, lattice, cloth->particles.position);
        collision->is_listed = true;
    }
    team_barrier(worker);
    Range chunks = team_partition(worker, collision->chunk_count);
    for (int i = chunks.begin; i < chunks.end; i++) {
        Range points = {i * CHUNK_POINTS, min_int((i + 1) * CHUNK_POINTS, point_count(lattice))};
        if (!ISA_PICK(particle_collision_find_pairs, isa)(&collision->hash, points,
                                                          &collision->pairs[i]))
            cloth->out_of_memory = true;
    }
}

static void add_push(int32_t *sum, int32_t push, bool shared) {
    if (shared)
        __atomic_fetch_add(sum, push, __ATOMIC_RELAXED);
    else
        *sum = (int32_t)((uint32_t)*sum + (uint32_t)push);
}

static void push_apart(Cloth *cloth, const IntArray *pairs, bool shared) {
    const ParticleCollision *collision = &springs_of(cloth)->collision;
    Vec3Array position = cloth->particles.position;
    float distance = springs_of(cloth)->collision.distance;
    for (int i = 0; i < pairs->count; i += 2) {
        const int32_t *slots = &pairs->items[i];
        Float3 span =
            float3_sub(vec3_array_get(position, slots[0]), vec3_array_get(position, slots[1]));
        float squared = float3_dot(span, span);
        if (!(squared < distance * distance && squared > 0))
            continue;
        float length = sqrtf(squared);
        Float3 push = float3_scale(span, PUSH_UNITS * (distance - length) / (length * distance));
        for (int end = 0, sign = 1; end < 2; end++, sign = -1) {
            add_push(&collision->push_x[slots[end]], sign * (int32_t)push.x, shared);
            add_push(&collision->push_y[slots[end]], sign * (int32_t)push.y, shared);
            add_push(&collision->push_z[slots[end]], sign * (int32_t)push.z, shared);
            add_push(&collision->push_count[slots[end]], 1, shared);
        }
    }
}

void particle_collision_push_pairs(Cloth *cloth, Isa isa, const Worker *worker) {
    ParticleCollision *collision = &springs_of(cloth)->collision;
    if (pairs_are_stale(collision, springs_of(cloth)->lattice.band_count))
        list_pairs(cloth, isa, worker);
    Range chunks = team_partition(worker, collision->chunk_count);
    for (int i = chunks.begin; i < chunks.end; i++)
        push_apart(cloth, &collision->pairs[i], worker->count > 1);
}
