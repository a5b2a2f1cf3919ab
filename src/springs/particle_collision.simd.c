// The vector stages of self collision between points.
#include "springs/particle_collision.h"
#include "cloth/cloth_lanes.h"

static const float FARTHEST_VOXEL = 1e9F; // within an int

LANES_INLINE void add_ints(int32_t *sums, Ints values) {
    store_ints(sums, (Ints)((Unsigneds)load_ints(sums) + (Unsigneds)values));
}

LANES_INLINE void add_pushes(const ParticleCollision *collision, int slot, Floats3 push,
                             Mask touching) {
    add_ints(collision->push_x + slot, to_ints(only(touching, push.x)));
    add_ints(collision->push_y + slot, to_ints(only(touching, push.y)));
    add_ints(collision->push_z + slot, to_ints(only(touching, push.z)));
    add_ints(collision->push_count + slot, choose_ints(touching, splat_int(1), splat_int(0)));
}

// Sums the pushes between points that a spring could join, whether or not it is enabled.
void KERNEL(particle_collision_push_neighbours)(Cloth *cloth, int band) {
    const Springs *springs = springs_of(cloth);
    Vec3Array positions = cloth->particles.position;
    float distance = springs->collision.distance;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs->lattice, band, colour);
        for (int k = 0; k < DIRECTIONS; k++) {
            int partner = springs->lattice.partner[colour][k];
            for (int slot = run.begin; slot < run.end; slot += LANES) {
                Floats3 span = sub3(load3(positions, slot), load3(positions, slot + partner));
                Floats squared = dot3(span, span);
                Mask touching = less(squared, splat(distance * distance)) & positive(squared);
                if (!any(touching))
                    continue;
                touching &= positive(load(springs->rest[k] + slot));
                Floats length = square_root(squared);
                Floats units = PUSH_UNITS * (distance - length) / (length * distance);
                add_pushes(&springs->collision, slot, scale3(span, units), touching);
                add_pushes(&springs->collision, slot + partner, scale3(span, -units), touching);
            }
        }
    }
}

LANES_INLINE Floats take_sum(int32_t *sums) {
    Floats sum = to_floats(load_ints(sums));
    store_ints(sums, splat_int(0));
    return sum;
}

// Moves each point by a fraction of its mean push, and clears the sums.
void KERNEL(particle_collision_apply)(Cloth *cloth, int band) {
    const Springs *springs = springs_of(cloth);
    const ParticleCollision *collision = &springs->collision;
    float metres_per_unit = collision->push_fraction * collision->distance / PUSH_UNITS;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs->lattice, band, colour);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            if (!any(less_ints(splat_int(0), load_ints(collision->push_count + slot))))
                continue;
            Floats count = maximum(take_sum(collision->push_count + slot), splat(1));
            Floats3 sum = {take_sum(collision->push_x + slot), take_sum(collision->push_y + slot),
                           take_sum(collision->push_z + slot)};
            displace(
                cloth->particles, slot,
                scale3(sum, metres_per_unit * load(cloth->particles.is_dynamic + slot) / count));
        }
    }
}

LANES_INLINE Vec3 largest3(Floats3 a) {
    return (Vec3){largest_lane(a.x), largest_lane(a.y), largest_lane(a.z)};
}

void KERNEL(particle_collision_track_drift)(Cloth *cloth, int band) {
    const Springs *springs = springs_of(cloth);
    Floats3 forward = splat3((Float3){-INFINITY, -INFINITY, -INFINITY});
    Floats3 backward = forward;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs->lattice, band, colour);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 now = load3(cloth->particles.position, slot);
            Floats3 then = load3(springs->collision.listed_at, slot);
            Mask present = positive(load(cloth->particles.mass + slot));
            forward = choose3(present, maximum3(sub3(now, then), forward), forward);
            backward = choose3(present, maximum3(sub3(then, now), backward), backward);
        }
    }
    springs->collision.drifts[band] =
        (Bounds){vec3_scale(largest3(backward), -1), largest3(forward)};
}

LANES_INLINE Unsigneds voxel_of(Floats coordinate) {
    return (Unsigneds)to_ints(floored(clamped(coordinate, -FARTHEST_VOXEL, FARTHEST_VOXEL)));
}

void KERNEL(particle_collision_hash_band)(Cloth *cloth, int band) {
    const Springs *springs = springs_of(cloth);
    const SpatialHash *hash = &springs->collision.hash;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs->lattice, band, colour);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 position = load3(cloth->particles.position, slot);
            Floats3 scaled = scale3(position, splat(1 / hash->voxel));
            Unsigneds bucket = voxel_of(scaled.x) + voxel_of(scaled.y) * (uint32_t)hash->y_step +
                               voxel_of(scaled.z) * (uint32_t)hash->z_step;
            store_ints(hash->bucket_of + slot, (Ints)bucket & (hash->bucket_count - 1));
            store3(springs->collision.listed_at, slot, position);
        }
    }
}

// Pairs one sorted point with those in a stretch that are near it, and more than two steps from
// it along the grid. The nearer twelve are the ones that the lattice tests.
LANES_INLINE bool pair_with(const SpatialHash *hash, int point, Range stretch, IntArray *pairs) {
    Floats3 position = splat3(vec3_array_get(hash->position, point));
    for (int other = stretch.begin; other < stretch.end; other += LANES) {
        Floats3 span = sub3(load3(hash->position, other), position);
        Floats steps = absolute(load(hash->column + other) - hash->column[point]) +
                       absolute(load(hash->row + other) - hash->row[point]);
        unsigned found = mask_bits(less(dot3(span, span), splat(hash->voxel * hash->voxel)) &
                                   less(splat(2), steps) &
                                   less_ints(lane_numbers(), splat_int(stretch.end - other)));
        if (found && !ARRAY_RESERVE(pairs, 2 * LANES))
            return false;
        for (; found; found &= found - 1) {
            pairs->items[pairs->count++] = hash->slot[point];
            pairs->items[pairs->count++] = hash->slot[other + __builtin_ctz(found)];
        }
    }
    return true;
}

// The same for the sorted points from `first` up to a bucket, which may lie round the table's end.
LANES_INLINE bool pair_up_to(const SpatialHash *hash, int point, int first, int end_bucket,
                             IntArray *pairs) {
    int wrapped = end_bucket - hash->bucket_count;
    Range stretch = {first, hash->starts[min_int(end_bucket, hash->bucket_count)]};
    return pair_with(hash, point, stretch, pairs) &&
           (wrapped <= 0 || pair_with(hash, point, (Range){0, hash->starts[wrapped]}, pairs));
}

// Each point searches its own voxel and half of the 26 around it, so a pair is found once.
bool KERNEL(particle_collision_find_pairs)(const SpatialHash *hash, Range points, IntArray *pairs) {
    const int rows_ahead[] = {hash->y_step, hash->z_step - hash->y_step, hash->z_step,
                              hash->z_step + hash->y_step};
    pairs->count = 0;
    for (int point = points.begin; point < points.end; point++) {
        int bucket = hash->bucket_of[hash->slot[point]];
        if (!pair_up_to(hash, point, point + 1, bucket + 2, pairs))
            return false;
        for (int i = 0; i < COUNT_OF(rows_ahead); i++) {
            int first = (bucket + rows_ahead[i] - 1) & (hash->bucket_count - 1);
            if (!pair_up_to(hash, point, hash->starts[first], first + 3, pairs))
                return false;
        }
    }
    return true;
}
