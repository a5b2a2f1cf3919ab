// Turns overlapping boxes into candidates. Most such pairs never come near, and a separating axis
// rules them out, a vector at a time.
#include "collision/broad_phase.h"
#include "collision/distance_lanes.h"

// Within one cloth, a pair's offset is at most this fraction of its distance at rest.
static const float REST_FRACTION = 0.5F;

typedef struct {
    const BroadPhase *broad_phase;
    const CollisionMesh *mesh;
    CollisionTask *task;
    CandidateBatch waiting;
    float margin[MAX_LANES];
    float same_cloth[MAX_LANES]; // 1 or 0
} CandidateFilter;

static void keep(CollisionTask *task, const CandidateBatch *from, int column) {
    int count = task->batches.count;
    if (count == 0 || task->batches.items[count - 1].count == MAX_LANES) {
        if (!ARRAY_RESERVE(&task->batches, 1))
            return;
        task->batches.items[task->batches.count++] = (CandidateBatch){0};
    }
    CandidateBatch *batch = &task->batches.items[task->batches.count - 1];
    int place = batch->count++;
    for (int k = 0; k < 4; k++)
        batch->points[k][place] = from->points[k][column];
    for (int k = 0; k < 2; k++)
        batch->primitives[k][place] = from->primitives[k][column];
    batch->offset[place] = from->offset[column];
    batch->radius[place] = from->radius[column];
}

// A sliver may turn over, so primitives that touch across one at rest are never a pair.
static bool is_across_sliver(const CandidateFilter *filter, int column, float rest_distance) {
    bool near[2] = {false};
    for (int k = 0; k < 4; k++)
        near[k >= pair_first_count(filter->task->type)] |=
            rest_distance < filter->mesh->sliver_width[filter->waiting.points[k][column]];
    return near[0] && near[1];
}

static void filter_waiting(CandidateFilter *filter) {
    CandidateBatch *batch = &filter->waiting;
    PairType type = filter->task->type;
    for (int column = 0; column < batch->count; column += LANES) {
        const int32_t *indices = (const int32_t *)batch->points + column;
        unsigned used = batch_columns(batch, column);
        PairPoints from = gather_pairs(filter->broad_phase->listed_at, indices);
        PairPoints to = gather_pairs(filter->broad_phase->predicted, indices);
        Floats separation = swept_separation(type, &from, &to) - load(batch->radius + column) -
                            load(filter->margin + column);
        Floats offset = load(batch->offset + column);
        if (!(mask_bits(less(separation, CONTACT_REACH * offset)) & used))
            continue;
        PairPoints rest = gather_pairs(filter->mesh->rest, indices);
        Floats rest_distance = choose(positive(load(filter->same_cloth + column)),
                                      closest_points_lanes(type, &rest).distance, splat(INFINITY));
        offset = minimum(offset, REST_FRACTION * rest_distance);
        store(batch->offset + column, offset);
        for (unsigned near = mask_bits(less(separation, CONTACT_REACH * offset)) & used; near;
             near &= near - 1) {
            int lane = __builtin_ctz(near);
            if (!is_across_sliver(filter, column + lane, lane_of(rest_distance, lane)))
                keep(filter->task, batch, column + lane);
        }
    }
    batch->count = 0;
}

static void add_overlap(void *context, int primitive, int other) {
    CandidateFilter *filter = context;
    const CollisionMesh *mesh = filter->mesh;
    const CollisionObject *a = primitive_object(mesh, primitive);
    const CollisionObject *b = primitive_object(mesh, other);
    CandidateBatch *batch = &filter->waiting;
    int column = batch->count++;
    for (int k = 0; k < 4; k++)
        batch->points[k][column] = pair_point(mesh, filter->task->type, primitive, other, k);
    batch->primitives[0][column] = primitive;
    batch->primitives[1][column] = other;
    batch->offset[column] =
        a->collider || b->collider ? a->offset + b->offset : a->layer_offset + b->layer_offset;
    batch->radius[column] = a->radius + b->radius;
    filter->margin[column] = a->margin + b->margin;
    filter->same_cloth[column] = a == b;
    if (batch->count == MAX_LANES)
        filter_waiting(filter);
}

void KERNEL(broad_phase_find_candidates)(const BroadPhase *broad_phase, const CollisionMesh *mesh,
                                         Isa isa, CollisionTask *task) {
    CandidateFilter filter = {.broad_phase = broad_phase, .mesh = mesh, .task = task};
    task->batches.count = 0;
    for (int leaf = task->leaves.begin; leaf < task->leaves.end; leaf++)
        collision_mesh_visit_overlaps(
            mesh, leaf, task->type == PAIR_EDGE_EDGE ? PRIMITIVE_EDGE : PRIMITIVE_TRIANGLE, isa,
            add_overlap, &filter);
    filter_waiting(&filter);
}
