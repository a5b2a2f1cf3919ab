#include "collision/prediction.h"

enum { EPOCH_TICKS = 30 }; // at least

static const float MARGIN = 0.11F;   // of a point's spacing
static const float ROUNDING = 1e-6F; // of a coordinate; this is added to the margin

// The fractions of their margins that points may stray by. Most points are predicted again as an
// epoch begins, as that is cheaper than one by one. The last leaves some for rounding.
static const float TOLERANCE_AT_FIRST = 0.5F;
static const float TOLERANCE_OF_A_GUESS = 0.85F;
static const float TOLERANCE = 0.95F;

// A point is slow if it covers less than this fraction of its margin in an epoch.
static const float SLOW = 0.4F;

bool prediction_init(Prediction *prediction, const CollisionMesh *mesh, Arena *arena) {
    *prediction =
        (Prediction){.from = ARENA_NEW(arena, Float4, mesh->point_count),
                     .to = ARENA_NEW(arena, Float4, mesh->point_count),
                     .low = ARENA_NEW(arena, Float4, mesh->point_count),
                     .high = ARENA_NEW(arena, Float4, mesh->point_count),
                     .last_updates = ARENA_NEW(arena, _Atomic int64_t, mesh->object_count),
                     .is_new = ARENA_NEW(arena, bool, mesh->point_count)};
    for (int i = 0; i < mesh->point_count && !arena->failed; i++)
        prediction->from[i] = prediction->to[i] = mesh->rest[i];
    return !arena->failed;
}

typedef struct {
    const Prediction *prediction;
    const CollisionMesh *mesh;
    bool begins_epoch;
    float start, end; // of the collision step, as fractions of the epoch
    float tolerance;
} Update;

// A point with no margin has never been predicted.
static bool holds(const Update *update, int point) {
    Float4 from = update->prediction->from[point];
    Float4 line = update->prediction->to[point] - from;
    if (update->begins_epoch && float4_dot(line, line) > 0)
        return false;
    Float4 early = update->mesh->start[point] - (from + line * update->start);
    Float4 late = update->mesh->end[point] - (from + line * update->end);
    float limit = update->tolerance * from[3];
    return (float4_dot(early, early) < limit * limit) && (float4_dot(late, late) < limit * limit);
}

static void predict(const Update *update, int point) {
    const Prediction *prediction = update->prediction;
    Float4 start = update->mesh->start[point];
    Float4 line = (update->mesh->end[point] - start) / (update->end - update->start);
    float margin = MARGIN * update->mesh->spacings[point] +
                   ROUNDING * (fabsf(start[0]) + fabsf(start[1]) + fabsf(start[2]) + 1);
    if (float4_dot(line, line) < SLOW * SLOW * margin * margin) {
        start += line * 0.5F;
        line = (Float4){0};
    }
    Float4 from = start - line * update->start;
    Float4 to = from + line;
    for (int k = 0; k < 3; k++) {
        prediction->low[point][k] = (start[k] < to[k] ? start[k] : to[k]) - margin;
        prediction->high[point][k] = (start[k] > to[k] ? start[k] : to[k]) + margin;
    }
    from[3] = margin;
    prediction->from[point] = from;
    prediction->to[point] = to;
}

static int update_leaf(const Update *update, const BvhLeaf *leaf) {
    int count = 0;
    for (int column = 0; column < leaf->count; column++) {
        int point = leaf->corners[0][column];
        bool is_new = update->prediction->is_new[point] = !holds(update, point);
        if (is_new)
            predict(update, point);
        count += is_new;
    }
    return count;
}

int prediction_update(Prediction *prediction, const CollisionMesh *mesh, TickSpan step,
                      bool is_guess, const Worker *worker) {
    TickSpan epoch = prediction->epoch;
    bool begins_epoch = step.start < prediction->checked_at ||
                        step.start + step.length > epoch.start + epoch.length;
    if (begins_epoch)
        epoch = (TickSpan){step.start, ceil_div(EPOCH_TICKS, step.length) * step.length};
    Update update = {prediction,
                     mesh,
                     begins_epoch,
                     (float)(step.start - epoch.start) / (float)epoch.length,
                     (float)(step.start + step.length - epoch.start) / (float)epoch.length,
                     begins_epoch ? TOLERANCE_AT_FIRST
                     : is_guess   ? TOLERANCE_OF_A_GUESS
                                  : TOLERANCE};
    int count = 0;
    for (const CollisionObject *object = mesh->objects; object < mesh->objects + mesh->object_count;
         object++) {
        const Bvh *bvh = &object->bvhs[PRIMITIVE_VERTEX];
        Range own = team_partition(worker, object->moves ? bvh->leaf_count : 0);
        int before = count;
        for (int i = own.begin; i < own.end; i++)
            count += update_leaf(&update, &bvh->leaves[i]);
        if (count > before)
            prediction->last_updates[object - mesh->objects] = prediction->updates + 1;
    }
    count = team_sum(worker, count);
    if (worker->index == 0) {
        prediction->epoch = epoch;
        prediction->checked_at = step.start;
    }
    return count;
}
