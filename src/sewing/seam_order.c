#include "sewing/seam_order.h"

#include "base/disjoint_sets.h"
#include "base/team.h"
#include "mesh/topology.h"

#include <string.h>

static const double SAME_RANK = 2;      // edges; left and right should start together
static const double WIDEST_LIMB = 0.16; // m along a seam
static const double SHORT_STITCH = 0.1; // m; no limb starts between ends that are nearer than this

// The ends of the stitches that are at, or next to, one of a stitch's own two; `which` is up to 6.
static Range ends_beside(const SeamOrder *order, int stitch, int which) {
    int vertex = order->garment->stitches[stitch].ends[which / 3];
    vertex = which % 3 == 2 ? vertex : order->neighbours[vertex].end[which % 3];
    return (Range){order->ends.starts[vertex], order->ends.starts[vertex + 1]};
}

static void find_neighbours(Edge *neighbours, const Garment *garment) {
    const Mesh *mesh = &garment->panels;
    for (int i = 0; i < mesh->vertex_count; i++)
        neighbours[i] = (Edge){{i, i}};
    for (int side = 0; side < 3 * mesh->triangle_count; side++) {
        for (int k = 0; k < 2 && garment->twin_edges[side] < 0; k++) {
            int vertex = side_vertex(mesh, side, 1 + k);
            neighbours[vertex].end[neighbours[vertex].end[0] != vertex] =
                side_vertex(mesh, side, 2 - k);
        }
    }
}

SeamOrder seam_order_make(const Garment *garment, Vec3 up, Arena *arena) {
    int count = garment->stitch_count;
    int32_t *vertices = ARENA_NEW(arena, int32_t, 2 * count);
    for (int i = 0; vertices && i < 2 * count; i++)
        vertices[i] = garment->stitches[i / 2].ends[i % 2];
    SeamOrder order = {garment,
                       buckets_make(vertices, 2 * count, garment->panels.vertex_count, arena),
                       ARENA_NEW(arena, Edge, garment->panels.vertex_count),
                       sets_new(count, arena),
                       ARENA_NEW(arena, double, count),
                       ARENA_NEW(arena, bool, count),
                       ARENA_NEW(arena, bool, count),
                       ARENA_NEW(arena, int32_t, count),
                       ARENA_NEW(arena, double, count)};
    if (!vertices || !order.networks || arena->failed)
        return order;
    find_neighbours(order.neighbours, garment);
    Vec3 middle = bounds_centre(mesh_bounds(&garment->panels));
    for (int i = 0; i < count; i++) {
        Vec3 place = vec3_sub(vec3_mix(garment_point(garment, vertices[2 * i]),
                                       garment_point(garment, vertices[2 * i + 1]), 0.5),
                              middle);
        order.ranks[i] = vec3_dot(place, up) - vec3_length(vec3_reject(place, up));
        for (int which = 0; which < 6; which++) {
            Range ends = ends_beside(&order, i, which);
            for (int k = ends.begin; k < ends.end; k++)
                sets_join(order.networks, i, order.ends.items[k] / 2);
        }
    }
    sets_number(order.networks, count);
    return order;
}

// Spreads `may_pull` from the queue, which holds stitches that are all blocked or all clear,
// through others of that kind. Clear ones hand it on to the first blocked one too. Returns how many
// it queued.
static int spread(const SeamOrder *order, int queued) {
    for (int i = 0; i < 6 * queued; i++) {
        bool is_blocked = order->is_blocked[order->queue[i / 6]];
        Range ends = ends_beside(order, order->queue[i / 6], i % 6);
        for (int k = ends.begin; k < ends.end; k++) {
            int other = order->ends.items[k] / 2;
            if (!order->may_pull[other] && order->is_blocked[other] == is_blocked)
                order->queue[queued++] = other;
            order->may_pull[other] |= order->is_blocked[other] || !is_blocked;
        }
    }
    return queued;
}

// Sets `may_pull` for the runs of blocked stitches that are too long for a limb.
static void find_wide_blocks(const SeamOrder *order) {
    int count = order->garment->stitch_count;
    int narrow = 0; // those that are found to be so fill the queue from its end
    memset(order->may_pull, false, (size_t)count);
    for (int i = 0; i < count; i++) {
        if (!order->is_blocked[i] || order->may_pull[i])
            continue;
        order->may_pull[order->queue[0] = i] = true;
        int length = spread(order, 1);
        if (length * order->garment->edge < WIDEST_LIMB) {
            narrow += length;
            memmove(order->queue + count - narrow, order->queue, (size_t)length * sizeof(int32_t));
        }
    }
    for (int i = count - narrow; i < count; i++)
        order->may_pull[order->queue[i]] = false;
}

void seam_order_update(const SeamOrder *order) {
    const Garment *garment = order->garment;
    int count = garment->stitch_count;
    find_wide_blocks(order);
    for (int i = 0; i < count; i++)
        order->best_ranks[i] = -INFINITY;
    for (int i = 0; i < count; i++) {
        double *best = &order->best_ranks[order->networks[i]];
        *best = !order->is_blocked[i] && order->ranks[i] > *best ? order->ranks[i] : *best;
    }
    int queued = 0;
    for (int i = 0; i < count; i++) {
        if (!order->is_blocked[i] &&
            order->ranks[i] + SAME_RANK * garment->edge > order->best_ranks[order->networks[i]])
            order->may_pull[order->queue[queued++] = i] = true;
    }
    spread(order, queued);
    for (int i = 0; i < count; i++) {
        const int32_t *ends = garment->stitches[i].ends;
        order->may_pull[i] |= isinf(order->best_ranks[order->networks[i]]) ||
                              vec3_distance(garment_point(garment, ends[0]),
                                            garment_point(garment, ends[1])) < SHORT_STITCH;
    }
}
