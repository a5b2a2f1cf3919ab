#include "animation/bind_pose.h"

#include <string.h>

// A skin stands in a node's frame if that is within this fraction of its size of where its first
// joint has it.
static const double NEAR_FRAME = 0.35;

typedef struct {
    Bounds bounds; // of its vertices, as the file has them
    bool is_placed;
    Affine frame;
} SkinPlace;

typedef struct {
    const Rig *rig;
    const Bone **bones; // by node: a bone that some skin's vertex follows, or NULL
    SkinPlace *skins;
    Affine *nodes; // in the default pose
} Recovery;

static bool is_invertible(const Affine *affine) { return fabs(affine_determinant(affine)) > 1e-60; }

// Exporters leave any matrix on a joint that moves no vertex, so only the others are trusted.
static void find_weighted_bones(const Recovery *recovery) {
    const Rig *rig = recovery->rig;
    for (int i = 0; i < rig->skin_count; i++)
        recovery->skins[i].bounds = BOUNDS_EMPTY;
    for (const RigVertex *vertex = rig->vertices; vertex < rig->vertices + rig->vertex_count;
         vertex++) {
        for (int k = 0; k < vertex->influence_count; k++) {
            const Bone *bone = &rig->bones[vertex->influences[k].bone];
            if (bone->skin < 0)
                continue;
            Bounds *bounds = &recovery->skins[bone->skin].bounds;
            *bounds = bounds_with(*bounds, vec3_from(vertex->position));
            if (!recovery->bones[bone->node] && is_invertible(&bone->inverse_bind))
                recovery->bones[bone->node] = bone;
        }
    }
}

static double farthest_apart(const Affine *a, const Affine *b, Bounds bounds) {
    double farthest = 0;
    for (int i = 0; i < 8; i++) {
        Vec3 corner = bounds_corner(bounds, i);
        double distance = vec3_distance(transform_point(a, corner), transform_point(b, corner));
        farthest = distance > farthest ? distance : farthest; // fmax crashes gcc 12 for AArch64
    }
    return farthest;
}

// Exporters bind a skin in the frame of the world, of its mesh's node, or of its skeleton's parent.
// If none is near, the first joint stays where it is.
static Affine place_skin(const Recovery *recovery, const Bone *first, const Affine *joint) {
    const Rig *rig = recovery->rig;
    int parent = first->node;
    while (parent >= 0 && rig->nodes[parent].is_joint)
        parent = rig->nodes[parent].parent;
    const Affine frames[] = {TRANSFORM_IDENTITY, recovery->nodes[rig->skin_nodes[first->skin]],
                             parent < 0 ? TRANSFORM_IDENTITY : recovery->nodes[parent]};
    Bounds bounds = recovery->skins[first->skin].bounds;
    Affine own = transform_compose(joint, &first->inverse_bind);
    Affine best = own;
    double least = NEAR_FRAME * vec3_length(transform_vector(&own, bounds_size(bounds)));
    for (int i = 0; i < COUNT_OF(frames); i++) {
        double distance = farthest_apart(&own, &frames[i], bounds);
        best = distance < least ? frames[i] : best;
        least = fmin(least, distance);
    }
    return best;
}

static void bind_joint(const Recovery *recovery, const Bone *bone, const Affine *parent,
                       const Affine *unbound, double trs[TRS_VALUES]) {
    SkinPlace *skin = &recovery->skins[bone->skin];
    if (!skin->is_placed)
        skin->frame = place_skin(recovery, bone, unbound);
    skin->is_placed = true;
    Affine bind = affine_inverse(&bone->inverse_bind);
    Affine from_world = affine_inverse(parent);
    Affine world = transform_compose(&skin->frame, &bind);
    Affine local = transform_compose(&from_world, &world);
    affine_to_trs(&local, trs);
}

bool bind_pose_recover(Rig *rig, Arena *arena) {
    Arena scratch = {0};
    Recovery recovery = {rig, ARENA_NEW(&scratch, const Bone *, rig->node_count),
                         ARENA_NEW(&scratch, SkinPlace, rig->skin_count),
                         ARENA_NEW(&scratch, Affine, rig->node_count)};
    Affine *bound = ARENA_NEW(&scratch, Affine, rig->node_count);
    rig->bind_values = ARENA_NEW(arena, double, rig->value_count);
    arena->failed |= scratch.failed;
    if (!arena->failed) {
        memcpy(rig->bind_values, rig->default_values, (size_t)rig->value_count * sizeof(double));
        rig_pose_nodes(rig, rig->default_values, &TRANSFORM_IDENTITY, recovery.nodes);
        find_weighted_bones(&recovery);
    }
    for (int i = 0; i < rig->node_count && !arena->failed; i++) {
        int node = rig->order[i];
        double *trs = rig->bind_values + TRS_VALUES * node;
        int parent = rig->nodes[node].parent;
        Affine above = parent < 0 ? TRANSFORM_IDENTITY : bound[parent];
        Affine local = affine_from_trs(trs);
        Affine unbound = transform_compose(&above, &local);
        if (recovery.bones[node] && is_invertible(&above))
            bind_joint(&recovery, recovery.bones[node], &above, &unbound, trs);
        local = affine_from_trs(trs);
        bound[node] = transform_compose(&above, &local);
    }
    arena_free(&scratch);
    return !arena->failed;
}
