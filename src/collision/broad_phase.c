#include "collision/broad_phase.h"

enum { TASK_LEAVES = 16, MAX_LIFETIME = 4096 };

static const float MAX_PATH = 1.5F;    // spacings that any point may cover in a list's lifetime
static const float MARGIN_USED = 0.9F; // the rest covers rounding

// Returns how many tasks there are, and fills them in if `tasks` is not NULL. A collider's edges
// need none, as each pair with a cloth's edge is found from the cloth.
static int lay_out_tasks(const CollisionMesh *mesh, CollisionTask *tasks) {
    int count = 0;
    for (int i = 0; i < mesh->object_count; i++) {
        for (PrimitiveType type = PRIMITIVE_VERTEX;
             type <= (i < mesh->cloth_count ? PRIMITIVE_EDGE : PRIMITIVE_VERTEX); type++) {
            const Bvh *bvh = &mesh->objects[i].bvhs[type];
            int begin = (int)(bvh->leaves - mesh->leaves);
            int end = begin + bvh->leaf_count;
            for (int first = begin; first < end; first += TASK_LEAVES, count++) {
                if (tasks)
                    tasks[count] = (CollisionTask){
                        .leaves = {first, min_int(first + TASK_LEAVES, end)},
                        .type = type == PRIMITIVE_EDGE ? PAIR_EDGE_EDGE : PAIR_VERTEX_TRIANGLE};
            }
        }
    }
    return count;
}

bool broad_phase_init(BroadPhase *broad_phase, const CollisionMesh *mesh, Arena *arena) {
    *broad_phase = (BroadPhase){.tasks = ARENA_NEW(arena, CollisionTask, lay_out_tasks(mesh, NULL)),
                                .listed_at = ARENA_NEW(arena, Float4, mesh->point_count),
                                .velocity = ARENA_NEW(arena, Float4, mesh->point_count),
                                .predicted = ARENA_NEW(arena, Float4, mesh->point_count)};
    if (!arena->failed)
        broad_phase->task_count = lay_out_tasks(mesh, broad_phase->tasks);
    return !arena->failed;
}

void broad_phase_free(BroadPhase *broad_phase) {
    for (int i = 0; i < broad_phase->task_count; i++)
        ARRAY_FREE(&broad_phase->tasks[i].batches);
}

static bool prediction_holds(const BroadPhase *broad_phase, const CollisionMesh *mesh) {
    bool holds = broad_phase->age <= broad_phase->lifetime;
    for (const CollisionObject *object = mesh->objects;
         holds && object < mesh->objects + mesh->object_count; object++) {
        float max_squared = MARGIN_USED * object->margin * MARGIN_USED * object->margin;
        for (int i = object->first_point;
             object->moves && i < object->first_point + object->point_count; i++) {
            Float4 error = mesh->end[i] - broad_phase->listed_at[i] -
                           broad_phase->velocity[i] * (float)broad_phase->age;
            holds &= float4_dot(error, error) <= max_squared;
        }
    }
    return holds;
}

// Each point is expected to go on as in this collision step, for about twice as long as the last
// list held.
static void predict_motion(BroadPhase *broad_phase, const CollisionMesh *mesh) {
    float max_squared = 1e-30F;
    for (int i = 0; i < mesh->point_count; i++) {
        broad_phase->listed_at[i] = mesh->start[i];
        broad_phase->velocity[i] = mesh->end[i] - mesh->start[i];
        float squared = float4_dot(broad_phase->velocity[i], broad_phase->velocity[i]);
        max_squared = squared > max_squared ? squared : max_squared;
    }
    broad_phase->lifetime = (int)clamp(MAX_PATH * mesh->spacing / sqrtf(max_squared), 1,
                                       min_int(2 * broad_phase->age + 2, MAX_LIFETIME));
    broad_phase->age = 1;
    for (int i = 0; i < mesh->point_count; i++)
        broad_phase->predicted[i] =
            broad_phase->listed_at[i] + broad_phase->velocity[i] * (float)broad_phase->lifetime;
}

void broad_phase_update(BroadPhase *broad_phase, const CollisionMesh *mesh, Isa isa,
                        const Worker *worker) {
    if (worker->index == 0) {
        broad_phase->is_stale = !prediction_holds(broad_phase, mesh);
        if (broad_phase->is_stale)
            predict_motion(broad_phase, mesh);
    }
    team_barrier(worker);
    if (!broad_phase->is_stale)
        return;
    collision_mesh_refit(mesh, broad_phase->listed_at, broad_phase->predicted, true, isa, worker);
    for (int i = worker->index; i < broad_phase->task_count; i += worker->count)
        ISA_PICK(broad_phase_find_candidates, isa)(broad_phase, mesh, isa, &broad_phase->tasks[i]);
}

int broad_phase_candidate_count(const BroadPhase *broad_phase) {
    int count = 0;
    for (const CollisionTask *task = broad_phase->tasks;
         task < broad_phase->tasks + broad_phase->task_count; task++) {
        int batches = task->batches.count;
        count +=
            batches > 0 ? MAX_LANES * (batches - 1) + task->batches.items[batches - 1].count : 0;
    }
    return count;
}

bool broad_phase_ran_out_of_memory(const BroadPhase *broad_phase) {
    bool failed = false;
    for (int i = 0; i < broad_phase->task_count; i++)
        failed |= broad_phase->tasks[i].batches.failed;
    return failed;
}
