#include "mesh/weld.h"

#include "mesh/topology.h"

#include <stdlib.h>

// Exporters round to five or six decimals, and to float32.
static const double DECIMAL_ROUNDING = 2e-5;  // in the file's units
static const double FLOAT_ROUNDING = 2e-6;    // of the largest coordinate
static const double MAX_EDGE_FRACTION = 0.01; // of the mean border edge, for files in tiny units

// Near vertices are found by sort and sweep along this unit vector, which no real border is at
// right angles to.
static const Vec3 SWEEP_AXIS = {0.5702, 0.3113, 0.7602};
enum { MAX_NEIGHBOURS = 1024 }; // compared with each vertex at most, to bound the time

static int32_t group_of(const Polygons *polygons, int vertex) {
    return polygons->weld_groups ? polygons->weld_groups[vertex] : 0;
}

typedef struct {
    Float3 position;
    int32_t group;
} Place;

static void join_equal(const Polygons *polygons, int32_t *weld_map, Arena *scratch) {
    Place *keys = ARENA_NEW(scratch, Place, polygons->vertex_count);
    for (int i = 0; keys && i < polygons->vertex_count; i++)
        keys[i] = (Place){polygons->positions[i], group_of(polygons, i)};
    const int32_t *places =
        keys ? topology_first_equal(keys, polygons->vertex_count, sizeof *keys, scratch) : NULL;
    int32_t *first_used = ARENA_NEW(scratch, int32_t, polygons->vertex_count); // indices plus 1
    if (!places || !first_used)
        return;
    for (int i = 0; i < polygons->starts[polygons->count]; i++)
        weld_map[polygons->corners[i].vertex] = 1;
    for (int i = 0; i < polygons->vertex_count; i++) {
        bool used = weld_map[i];
        if (used && !first_used[places[i]])
            first_used[places[i]] = i + 1;
        weld_map[i] = used ? first_used[places[i]] - 1 : -1;
    }
}

// Marks the ends of the edges that only one polygon has, and returns those edges' mean length.
static double find_borders(const Polygons *polygons, const int32_t *weld_map, bool *on_border,
                           Arena *scratch) {
    int count = polygons->starts[polygons->count];
    Edge *edges = ARENA_NEW(scratch, Edge, count);
    bool *shared = ARENA_NEW(scratch, bool, count);
    for (int i = 0; !scratch->failed && i < polygons->count; i++) {
        for (int k = polygons->starts[i], before = polygons->starts[i + 1] - 1;
             k < polygons->starts[i + 1]; before = k++) {
            int a = weld_map[polygons->corners[before].vertex];
            int b = weld_map[polygons->corners[k].vertex];
            edges[k] = (Edge){{min_int(a, b), max_int(a, b)}};
        }
    }
    const int32_t *firsts =
        scratch->failed ? NULL : topology_first_equal(edges, count, sizeof *edges, scratch);
    for (int k = 0; firsts && k < count; k++)
        shared[firsts[k]] |= firsts[k] != k;
    double length = 0;
    int borders = 0;
    for (int k = 0; firsts && k < count; k++) {
        const int32_t *end = edges[k].end;
        if (shared[firsts[k]] || end[0] == end[1])
            continue;
        on_border[end[0]] = on_border[end[1]] = true;
        length += vec3_distance(vec3_from(polygons->positions[end[0]]),
                                vec3_from(polygons->positions[end[1]]));
        borders++;
    }
    return length / max_int(borders, 1);
}

typedef struct {
    double along; // the distance along SWEEP_AXIS
    Vec3 place;
    int vertex;
} BorderVertex;

static int by_sweep(const void *first, const void *second) {
    const BorderVertex *a = first;
    const BorderVertex *b = second;
    return a->along != b->along ? (a->along > b->along ? 1 : -1) : a->vertex - b->vertex;
}

static int find_first(int32_t *weld_map, int vertex) {
    while (weld_map[vertex] != vertex)
        vertex = weld_map[vertex] = weld_map[weld_map[vertex]];
    return vertex;
}

static void join_seams(const Polygons *polygons, int32_t *weld_map, Arena *scratch) {
    bool *on_border = ARENA_NEW(scratch, bool, polygons->vertex_count);
    BorderVertex *border = ARENA_NEW(scratch, BorderVertex, polygons->vertex_count);
    double mean_edge = find_borders(polygons, weld_map, on_border, scratch);
    if (scratch->failed)
        return;
    int count = 0;
    double largest = 0;
    for (int i = 0; i < polygons->vertex_count; i++) {
        Vec3 place = vec3_from(polygons->positions[i]);
        if (on_border[i]) {
            border[count++] = (BorderVertex){vec3_dot(place, SWEEP_AXIS), place, i};
            largest = fmax(largest, fmax(fabs(place.x), fmax(fabs(place.y), fabs(place.z))));
        }
    }
    qsort(border, (size_t)count, sizeof *border, by_sweep);
    double reach =
        fmin(fmax(DECIMAL_ROUNDING, FLOAT_ROUNDING * largest), MAX_EDGE_FRACTION * mean_edge);
    for (int i = 0; i < count; i++) {
        for (int k = i + 1;
             k < min_int(count, i + MAX_NEIGHBOURS) && border[k].along - border[i].along <= reach;
             k++) {
            if (vec3_distance(border[i].place, border[k].place) > reach ||
                group_of(polygons, border[i].vertex) != group_of(polygons, border[k].vertex))
                continue;
            int a = find_first(weld_map, border[i].vertex);
            int b = find_first(weld_map, border[k].vertex);
            weld_map[max_int(a, b)] = min_int(a, b);
        }
    }
    for (int i = 0; i < polygons->vertex_count; i++)
        weld_map[i] = weld_map[i] < 0 ? -1 : weld_map[weld_map[i]];
}

bool weld_vertices(const Polygons *polygons, bool joins_seams, int32_t *weld_map) {
    Arena scratch = {0};
    join_equal(polygons, weld_map, &scratch);
    if (joins_seams && !scratch.failed)
        join_seams(polygons, weld_map, &scratch);
    bool ok = !scratch.failed;
    arena_free(&scratch);
    return ok;
}
