// Lets crossed cloth work free, by a gentle push that shortens the line along which the surfaces
// cross (Volino and Magnenat-Thalmann 2006).
#include "sim/tangles.h"

static const float UNTANGLING_DEPTH = 1e-3F; // m; as a clearance, it sets the push's speed

// The most that the push may accelerate a point by, in m/s². A tight garment needs far more than
// loose cloth.
static const double LAYER_PUSH = 100;
static const double COLLIDER_PUSH = 5000;

// Where the way out keeps changing, pushes would stir the cloth up. So against a
// collider, they stop at this speed.
static const double BRISK = 0.1; // m/s

// The way for the edge to move that shortens the crossing line fastest, in the triangles on its
// sides.
static Vec3 way_out(const Features *features, int edge, const Piercing *piercing) {
    Vec3 start = corner_at(features, features->start, edge, 0);
    Vec3 span = vec3_sub(corner_at(features, features->start, edge, 1), start);
    Vec3 sum = {0};
    for (int k = 0; k < 2; k++) {
        int wing = leaf_of(features, edge)->wings[k][edge % MAX_LANES];
        if (wing < 0)
            continue;
        Vec3 inward = vec3_reject(vec3_sub(vec3_of(features->start[wing]), start), vec3_unit(span));
        Vec3 line = vec3_unit(vec3_cross(piercing->normal, vec3_cross(span, inward)));
        line = vec3_scale(line, vec3_dot(line, inward) < 0 ? -1 : 1);
        sum = vec3_add(sum, vec3_mul_add(line, piercing->normal,
                                         -vec3_dot(span, line) / vec3_dot(span, piercing->normal)));
    }
    return sum;
}

static bool still_pierces(const Features *features, const Tangle *tangle, Piercing *piercing) {
    return is_piercing(features, tangle) &&
           pierces(features, features->start, tangle->feature, tangle->other, piercing);
}

// The ways out of single edges can jam each other, so each point sums those that it is part of.
static void sum_ways(Clash *clash) {
    const Features *features = &clash->features;
    const Tangle *tangles = clash->tangles.items;
    for (int i = 0; i < 3 * clash->tangles.count; i++) {
        if (is_piercing(features, &tangles[i / 3]))
            clash->ways[corner_of(features, tangles[i / 3].feature, i % 3)] =
                clash->ways[corner_of(features, tangles[i / 3].other, i % 3)] = (Float4){0};
    }
    for (int i = 0; i < clash->tangles.count; i++) {
        Piercing piercing;
        if (!still_pierces(features, &tangles[i], &piercing))
            continue;
        Vec3 way = way_out(features, tangles[i].feature, &piercing);
        Float4 limited = float4_from(float3_from(vec3_scale(way, 1 / fmax(vec3_length(way), 1))));
        for (int k = 0; k < 3; k++) {
            clash->ways[corner_of(features, tangles[i].feature, k)] +=
                k < 2 ? limited : (Float4){0};
            clash->ways[corner_of(features, tangles[i].other, k)] -= limited;
        }
    }
}

static Vec3 shared_way(const Clash *clash, const Tangle *tangle) {
    Float4 sum = {0};
    for (int k = 0; k < 2; k++)
        sum += clash->ways[corner_of(&clash->features, tangle->feature, k)];
    for (int k = 0; k < 3; k++)
        sum -= clash->ways[corner_of(&clash->features, tangle->other, k)];
    return vec3_of(sum / 5);
}

static bool is_brisk(const Clash *clash, const Press *press) {
    Float4 move = {0};
    for (int k = 0; k < 4; k++)
        move += (clash->features.end[press->points[k]] - clash->features.start[press->points[k]]) *
                press->weights[k];
    return vec3_length(vec3_of(move)) > BRISK * clash->substeps * clash->substep_seconds;
}

void tangles_press(Clash *clash, PressArray *presses) {
    const Features *features = &clash->features;
    sum_ways(clash);
    for (int i = 0; i < clash->tangles.count; i++) {
        const Tangle *tangle = (const Tangle *)clash->tangles.items + i;
        Piercing piercing;
        if (!still_pierces(features, tangle, &piercing))
            continue;
        Vec3 way = shared_way(clash, tangle);
        bool layers =
            part_of(features, tangle->feature)->body && part_of(features, tangle->other)->body;
        double max = fmin(vec3_length(way), 1) * (layers ? LAYER_PUSH : COLLIDER_PUSH);
        Press press = {
            .normal = float4_from(float3_from(vec3_unit(way))),
            .points = {corner_of(features, tangle->feature, piercing.fraction > 0.5),
                       corner_of(features, tangle->other, 0), corner_of(features, tangle->other, 1),
                       corner_of(features, tangle->other, 2)},
            .weights = {1, (float)-piercing.weights.x, (float)-piercing.weights.y,
                        (float)-piercing.weights.z},
            .clearance = -UNTANGLING_DEPTH,
            .max = (float)(max * clash->substep_seconds * clash->substep_seconds),
            .order = UINT64_MAX,
        };
        press.unyielding = layers || !is_brisk(clash, &press);
        if (!press.unyielding)
            press.max = 0;
        presses_add(clash, presses, press);
    }
}
