#include "collision/prediction.h"

#include <stdlib.h>

// Fractions of a point's spacing.
static float MIN_MARGIN = 0.03F;
static float MAX_MARGIN = 0.16F;
static float MAX_PATH = 1.5F; // in one lifetime

static const float ROUNDING = 1e-6F; // of a coordinate; this is added to the margin

enum { MAX_LIFETIME = 1 << 14 }; // ticks

bool prediction_init(Prediction *prediction, const CollisionMesh *mesh, Arena *arena) {
    if (getenv("MINM"))
        MIN_MARGIN = (float)atof(getenv("MINM")); // TUNE
    if (getenv("MAXM"))
        MAX_MARGIN = (float)atof(getenv("MAXM")); // TUNE
    if (getenv("MAXP"))
        MAX_PATH = (float)atof(getenv("MAXP")); // TUNE
    *prediction = (Prediction){.leaves = ARENA_NEW(arena, LeafPrediction, mesh->leaf_count),
                               .anchor = ARENA_NEW(arena, Float4, mesh->point_count),
                               .expected = ARENA_NEW(arena, Float4, mesh->point_count),
                               .velocity = ARENA_NEW(arena, Float4, mesh->point_count),
                               .low = ARENA_NEW(arena, Float4, mesh->point_count),
                               .high = ARENA_NEW(arena, Float4, mesh->point_count),
                               .is_new = ARENA_NEW(arena, bool, mesh->point_count)};
    if (arena->failed)
        return false;
    for (int i = 0; i < mesh->point_count; i++) {
        prediction->expected[i] = mesh->rest[i];
        prediction->velocity[i][3] = MAX_LIFETIME;
    }
    for (const BvhLeaf *leaf = mesh->leaves; leaf < mesh->leaves + mesh->leaf_count; leaf++) {
        if (leaf->type == PRIMITIVE_VERTEX && leaf_object(mesh, leaf)->moves)
            prediction->leaves[prediction->leaf_count++] = (LeafPrediction){leaf, 0, 0, MIN_MARGIN};
    }
    return true;
}

static Float4 spatial(Float4 a) { return a * (Float4){1, 1, 1, 0}; }

// Brings the leaf's lines to this collision step. Returns the largest squared fraction of its
// margin that a point strays by.
static float follow(const Prediction *prediction, const LeafPrediction *own,
                    const CollisionMesh *mesh, TickSpan step) {
    float worst = 0;
    for (int column = 0; column < own->leaf->count; column++) {
        int point = own->leaf->corners[0][column];
        Float4 velocity = spatial(prediction->velocity[point]);
        Float4 expected = prediction->anchor[point] + velocity * (float)(step.start - own->made_at);
        Float4 early = mesh->start[point] - expected;
        Float4 late = mesh->end[point] - (expected + velocity * (float)step.length);
        float a = float4_dot(early, early);
        float b = float4_dot(late, late);
        float used = (a > b ? a : b) / (expected[3] * expected[3]);
        worst = used > worst ? used : worst;
        prediction->expected[point] = expected;
        prediction->velocity[point] =
            velocity + (Float4){0, 0, 0, (float)(own->expires_at - step.start)};
        prediction->is_new[point] = false;
    }
    return worst;
}

// A prediction lasts about twice as long as the one before held. Lifetimes are doublings of the
// collision step, and end on their own multiples, so that neighbouring leaves tend to end together.
static int64_t choose_expiry(const LeafPrediction *own, const CollisionMesh *mesh, TickSpan step) {
    float max_squared = 0; // spacings per collision step
    for (int column = 0; column < own->leaf->count; column++) {
        int point = own->leaf->corners[0][column];
        Float4 move = mesh->end[point] - mesh->start[point];
        float squared = float4_dot(move, move) / (mesh->spacings[point] * mesh->spacings[point]);
        max_squared = squared > max_squared ? squared : max_squared;
    }
    double held = (double)(step.start - own->made_at);
    double wanted = fmin(fmin(MAX_PATH * (float)step.length / sqrtf(max_squared), MAX_LIFETIME),
                         2 * (held + step.length));
    int64_t period = step.length;
    while (2 * (double)period <= wanted)
        period *= 2;
    return (step.start + step.length + period - 1) / period * period;
}

static void predict(const Prediction *prediction, LeafPrediction *own, const CollisionMesh *mesh,
                    TickSpan step) {
    own->expires_at = choose_expiry(own, mesh, step);
    own->made_at = step.start;
    float lifetime = (float)(own->expires_at - step.start);
    for (int column = 0; column < own->leaf->count; column++) {
        int point = own->leaf->corners[0][column];
        Float4 start = mesh->start[point];
        Float4 velocity = (mesh->end[point] - start) / (float)step.length;
        Float4 end = start + velocity * lifetime;
        float margin = own->margin * mesh->spacings[point] +
                       ROUNDING * (fabsf(start[0]) + fabsf(start[1]) + fabsf(start[2]) + 1);
        for (int k = 0; k < 3; k++) {
            prediction->low[point][k] = (start[k] < end[k] ? start[k] : end[k]) - margin;
            prediction->high[point][k] = (start[k] > end[k] ? start[k] : end[k]) + margin;
        }
        start[3] = margin;
        velocity[3] = lifetime;
        prediction->anchor[point] = prediction->expected[point] = start;
        prediction->velocity[point] = velocity;
        prediction->is_new[point] = true;
    }
}

int prediction_update(Prediction *prediction, const CollisionMesh *mesh, TickSpan step,
                      float tolerance, const Worker *worker) {
    bool went_back = step.start < prediction->checked_at;
    int count = 0;
    Range own = team_partition(worker, prediction->leaf_count);
    for (LeafPrediction *leaf = prediction->leaves + own.begin; leaf < prediction->leaves + own.end;
         leaf++) {
        float used = went_back || leaf->expires_at == 0 ? 0 : follow(prediction, leaf, mesh, step);
        bool strayed = used > tolerance * tolerance;
        if (!strayed && !went_back && step.start + step.length <= leaf->expires_at)
            continue;
        if (strayed || used < tolerance * tolerance / 16)
            leaf->margin = (float)clamp(leaf->margin * (strayed ? 2 : 0.5), MIN_MARGIN, MAX_MARGIN);
        predict(prediction, leaf, mesh, step);
        count += leaf->leaf->count;
    }
    count = team_sum(worker, count);
    if (worker->index == 0)
        prediction->checked_at = step.start;
    return count;
}
