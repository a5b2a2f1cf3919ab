#include "collision/collider_set.h"

enum { BITS_PER_WORD = 32 };

// Hands out the bits of words that each point has.
typedef struct {
    int32_t *words;
    int used;
} SideBits;

static void take_bit(ColliderState *state, SideBits *bits, int point_count, Arena *arena) {
    int bit = bits->used++ % BITS_PER_WORD;
    if (bit == 0)
        bits->words = ARENA_NEW(arena, int32_t, point_count);
    state->sides = bits->words;
    state->side_bit = (int32_t)(1U << bit);
}

bool collider_set_build(ColliderSet *set, const Collider *colliders, int count, int point_count,
                        Arena *arena) {
    *set = (ColliderSet){ARENA_NEW(arena, ColliderState, count), count, NULL};
    SideBits planes = {0};
    SideBits meshes = {0};
    for (int i = 0; i < count && !arena->failed; i++) {
        const Collider *collider = &colliders[i];
        ColliderState *state = &set->states[i];
        *state = (ColliderState){.collider = collider, .bvh = collider->bvh, .fitted_sample = NAN};
        if (collider->shape == SHAPE_PLANE || collider->shape == SHAPE_MESH)
            take_bit(state, collider->shape == SHAPE_PLANE ? &planes : &meshes, point_count, arena);
        if (!animated_mesh_deforms(&collider->core))
            continue;
        state->poses = pose_buffer_new(&collider->core.deformation, arena);
        limbs_filter_samples(&collider->limbs, state->poses, arena);
        bvh_copy(&state->bvh, &collider->bvh, arena);
        for (int k = 0; k < 2; k++)
            state->samples[k] = ARENA_NEW(arena, Float4, collider->core.mesh.vertex_count);
    }
    set->inside = meshes.words;
    return !arena->failed;
}

bool collider_set_can_pinch(const ColliderSet *set) {
    return set->count > 1 ||
           (set->count == 1 && animated_mesh_deforms(&set->states[0].collider->core));
}

// A point that starts on a plane takes the side of most of the cloth. If the whole cloth starts on
// the plane, it lies on top.
static bool mark_sides(const ColliderState *state, PlacedCloth cloth, Vec3 gravity, int8_t *sides) {
    const Collider *collider = state->collider;
    SideCounts counts = collider_count_sides(collider, cloth.mesh, cloth.weld_map, sides);
    bool mostly_behind = collider->shape == SHAPE_PLANE &&
                         (counts.inside != counts.outside
                              ? counts.inside > counts.outside
                              : vec3_dot(collider_transform(collider, 0).y, gravity) > 0);
    for (int i = 0; i < cloth.mesh->vertex_count; i++) {
        if (cloth.slot_of[i] >= 0 && (sides[i] ? sides[i] < 0 : mostly_behind))
            state->sides[cloth.first_point + cloth.slot_of[i]] |= state->side_bit;
    }
    return counts.contains_cloth;
}

bool collider_set_place_cloth(const ColliderSet *set, PlacedCloth cloth, Vec3 gravity,
                              int32_t *enclosing_meshes) {
    Arena scratch = {0};
    int8_t *sides = ARENA_NEW(&scratch, int8_t, cloth.mesh->vertex_count);
    *enclosing_meshes = 0;
    for (const ColliderState *state = set->states; sides && state < set->states + set->count;
         state++) {
        if (state->sides && meets_collider(cloth.meets, state - set->states) &&
            mark_sides(state, cloth, gravity, sides))
            *enclosing_meshes |= state->side_bit;
    }
    bool ok = !scratch.failed;
    arena_free(&scratch);
    return ok;
}

double mesh_max_displacement(const Mesh *mesh, InterpolatedPose from, InterpolatedPose to) {
    double max = 0;
    for (int i = 0; i < mesh->vertex_count; i++) {
        Vec3 move = vec3_sub(interpolated_point(&from, i), interpolated_point(&to, i));
        max = vec3_dot(move, move) > max ? vec3_dot(move, move) : max;
    }
    return sqrt(max);
}

PosedMesh collider_state_pose(ColliderState *state, InterpolatedPose vertices) {
    const AnimatedMesh *core = &state->collider->core;
    if (animated_mesh_deforms(core) && vertices.sample != state->fitted_sample) {
        for (int i = 0; i < core->mesh.vertex_count; i++) {
            state->samples[0][i] = float4_from(vertices.from[i]);
            state->samples[1][i] = float4_from(vertices.to[i]);
        }
        bvh_refit(&state->bvh, state->samples[0], state->samples[1], 0, isa_best());
        state->fitted_sample = vertices.sample;
        state->sample_displacement =
            mesh_max_displacement(&core->mesh, still_pose(vertices.from), still_pose(vertices.to));
    }
    return (PosedMesh){&state->bvh, vertices};
}
