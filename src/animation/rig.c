#include "animation/rig.h"

#include <xxhash.h>

static const float NEARLY_ALL = 0.8F; // of a vertex's weight

Affine *rig_scratch_new(const Rig *rig, Arena *arena) {
    return ARENA_NEW(arena, Affine, rig->node_count + rig->bone_count);
}

void rig_pose_nodes(const Rig *rig, const double *values, const Affine *placement, Affine *nodes) {
    for (int i = 0; i < rig->node_count; i++) {
        int node = rig->order[i];
        int parent = rig->nodes[node].parent;
        Affine local = affine_from_trs(values + TRS_VALUES * node);
        nodes[node] = transform_compose(parent < 0 ? placement : &nodes[parent], &local);
    }
}

static Vec3 morphed(const RigVertex *vertex, const double *values) {
    Vec3 point = vec3_from(vertex->position);
    const Morph *morph = vertex->morph;
    for (int i = 0; morph && i < morph->count; i++) {
        double weight = values[morph->first_weight + i];
        if (weight != 0 && morph->offsets[i])
            point = vec3_mul_add(point, vec3_from(morph->offsets[i][vertex->morph_vertex]), weight);
    }
    return point;
}

void rig_pose(const Rig *rig, const double *values, Affine *scratch, Float3 *positions) {
    Affine *bones = scratch + rig->node_count;
    rig_pose_nodes(rig, values, &rig->placement, scratch);
    for (int i = 0; i < rig->bone_count; i++)
        bones[i] = transform_compose(&scratch[rig->bones[i].node], &rig->bones[i].inverse_bind);
    for (int i = 0; i < rig->vertex_count; i++) {
        const RigVertex *vertex = &rig->vertices[i];
        Vec3 point = morphed(vertex, values);
        Vec3 sum = {0};
        for (const Influence *influence = vertex->influences;
             influence < vertex->influences + vertex->influence_count; influence++)
            sum = vec3_mul_add(sum, transform_point(&bones[influence->bone], point),
                               influence->weight);
        positions[i] = float3_from(sum);
    }
}

void rig_blend(const Rig *rig, double *values, const double *to, double fraction) {
    for (int i = 0; i < rig->value_count; i++) {
        if (i < TRS_VALUES * rig->node_count && i % TRS_VALUES == TRS_ROTATION) {
            quaternion_slerp(values + i, to + i, fraction, values + i);
            i += 3;
        } else {
            values[i] += fraction * (to[i] - values[i]);
        }
    }
}

Influence rig_heaviest(const Rig *rig, int vertex) {
    const RigVertex *own = &rig->vertices[vertex];
    Influence heaviest = own->influences[0];
    for (int k = 1; k < own->influence_count; k++)
        heaviest = own->influences[k].weight > heaviest.weight ? own->influences[k] : heaviest;
    return heaviest;
}

bool rig_carries_as_one(const Rig *rig, int first, int second) {
    Influence a = rig_heaviest(rig, first);
    Influence b = rig_heaviest(rig, second);
    return rig->bones[a.bone].node == rig->bones[b.bone].node &&
           fminf(a.weight, b.weight) > NEARLY_ALL &&
           (rig->bones[a.bone].skin >= 0 || !rig->vertices[first].morph);
}

// A sum of hashes does not depend on the order in which a file lists a vertex's joints.
int32_t rig_motion_key(const Rig *rig, int vertex) {
    const RigVertex *own = &rig->vertices[vertex];
    uint64_t sum = 0;
    for (int i = 0; i < own->influence_count; i++) {
        float weight = roundf(own->influences[i].weight * 0x1p16F);
        sum += XXH3_64bits_withSeed(&weight, sizeof weight,
                                    (uint64_t)rig->bones[own->influences[i].bone].node);
    }
    for (int i = 0; own->morph && i < own->morph->count; i++) {
        const Float3 *offsets = own->morph->offsets[i];
        Float3 offset = float3_add(offsets ? offsets[own->morph_vertex] : (Float3){0}, (Float3){0});
        if (float3_dot(offset, offset) > 0)
            sum += XXH3_64bits_withSeed(&offset, sizeof offset, (uint64_t)i);
    }
    return (int32_t)(sum & INT32_MAX);
}
