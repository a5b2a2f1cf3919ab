#include "collision/broad_phase.h"

#include <string.h>

enum { TASK_LEAVES = 16 };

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
    *broad_phase =
        (BroadPhase){.tasks = ARENA_NEW(arena, CollisionTask, lay_out_tasks(mesh, NULL))};
    if (!arena->failed)
        broad_phase->task_count = lay_out_tasks(mesh, broad_phase->tasks);
    return prediction_init(&broad_phase->prediction, mesh, arena);
}

void broad_phase_free(BroadPhase *broad_phase) {
    for (int i = 0; i < broad_phase->task_count; i++) {
        ARRAY_FREE(&broad_phase->tasks[i].candidates);
        ARRAY_FREE(&broad_phase->tasks[i].found);
        ARRAY_FREE(&broad_phase->tasks[i].clearances);
    }
}

// Marks the primitives that have a newly predicted corner, and fits their boxes.
static void mark_and_fit(const BroadPhase *broad_phase, const CollisionMesh *mesh, BvhLeaf *leaf,
                         Isa isa) {
    const Prediction *prediction = &broad_phase->prediction;
    const CollisionObject *object = leaf_object(mesh, leaf);
    // An object that had no new point in this update or the last has no marks to set or clear.
    if (!object->moves || (prediction->last_updates[object - mesh->objects] < prediction->updates &&
                           !broad_phase->has_lost_boxes))
        return;
    unsigned marks = 0;
    for (int k = 0; k <= (int)leaf->type; k++) {
        for (int column = 0; column < MAX_LANES; column++)
            marks |= (unsigned)prediction->is_new[leaf->corners[k][column]] << column;
    }
    leaf->marks = marks;
    float offset = mesh->cloth_count < mesh->object_count ? object->offset
                                                          : layer_offset_of(object, leaf->type);
    FitLeaf *fit = ISA_PICK(bvh_fit_leaf, isa);
    if (marks || broad_phase->has_lost_boxes)
        fit(leaf, prediction->low, prediction->high, object->radius + contact_reach(offset));
}

// Replaces the candidates that have a newly predicted point with those that were just found.
static void merge_found(CollisionTask *task, const bool *is_new) {
    CandidateArray *list = &task->candidates;
    if (!ARRAY_RESERVE(list, task->found.count + MAX_LANES))
        return;
    int kept = 0;
    for (int i = 0; i < list->count; i++) {
        const int32_t *points = list->items[i].points;
        bool is_old =
            !(is_new[points[0]] | is_new[points[1]] | is_new[points[2]] | is_new[points[3]]);
        list->items[kept] = list->items[i];
        kept += is_old;
    }
    list->count = kept + task->found.count;
    for (int found = task->found.count; found > 0; found--) {
        const Candidate *last = &task->found.items[found - 1];
        for (; kept > 0 && candidate_key(&list->items[kept - 1]) > candidate_key(last); kept--)
            list->items[kept + found - 1] = list->items[kept - 1];
        list->items[kept + found - 1] = *last;
    }
    memset(list->items + list->count, 0, MAX_LANES * sizeof(Candidate));
    task->clearances.count = 0;
}

// A candidate that is no longer needed does no harm, so it may wait for its own leaves' turn.
static void update_task(CollisionTask *task, const Prediction *prediction,
                        const CollisionMesh *mesh, Isa isa) {
    ISA_PICK(broad_phase_find_candidates, isa)(prediction, mesh, isa, task);
    bool is_due = task->found.count > 0;
    for (int leaf = task->leaves.begin; leaf < task->leaves.end; leaf++)
        is_due |= task->candidates.count > 0 && mesh->leaves[leaf].marks;
    if (is_due)
        merge_found(task, prediction->is_new);
}

int broad_phase_update(BroadPhase *broad_phase, const CollisionMesh *mesh, TickSpan step,
                       bool is_guess, Isa isa, const Worker *worker) {
    int count = prediction_update(&broad_phase->prediction, mesh, step, is_guess, worker);
    if (count == 0)
        return 0;
    for (int i = worker->index; i < ceil_div(mesh->leaf_count, TASK_LEAVES); i += worker->count) {
        for (int leaf = i * TASK_LEAVES; leaf < min_int((i + 1) * TASK_LEAVES, mesh->leaf_count);
             leaf++)
            mark_and_fit(broad_phase, mesh, &mesh->leaves[leaf], isa);
    }
    team_barrier(worker);
    if (worker->index == 0) {
        broad_phase->has_lost_boxes = false;
        broad_phase->prediction.updates++;
    }
    collision_mesh_fit_nodes(mesh, worker);
    for (int i = worker->index; i < broad_phase->task_count; i += worker->count)
        update_task(&broad_phase->tasks[i], &broad_phase->prediction, mesh, isa);
    return count;
}

int broad_phase_candidate_count(const BroadPhase *broad_phase) {
    int count = 0;
    for (int i = 0; i < broad_phase->task_count; i++)
        count += broad_phase->tasks[i].candidates.count;
    return count;
}

bool broad_phase_ran_out_of_memory(const BroadPhase *broad_phase) {
    bool failed = false;
    for (const CollisionTask *task = broad_phase->tasks;
         task < broad_phase->tasks + broad_phase->task_count; task++)
        failed |= task->candidates.failed | task->found.failed | task->clearances.failed;
    return failed;
}
