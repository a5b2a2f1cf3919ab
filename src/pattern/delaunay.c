#include "pattern/delaunay.h"

// The frame reaches this far, so that the circle test's terms stay under 2^120.
enum { FRAME_REACH = 8 * GRID_SIZE };

static const Obstacle NO_OBSTACLE = {-1, -1};

// Whether `d` is strictly inside the circle through three anticlockwise points.
static bool is_in_circle(GridPoint a, GridPoint b, GridPoint c, GridPoint d) {
    const GridPoint corners[] = {a, b, c, a, b};
    __int128 sum = 0;
    for (int k = 0; k < 3; k++) {
        int64_t x = corners[k].x - d.x;
        int64_t y = corners[k].y - d.y;
        sum += (__int128)(x * x + y * y) * orientation(d, corners[k + 1], corners[k + 2]);
    }
    return sum > 0;
}

static void put_edge(Delaunay *mesh, int edge, HalfEdge value) {
    mesh->edges.items[edge] = value;
    mesh->leaving.items[value.start] = edge;
    if (value.twin >= 0)
        mesh->edges.items[value.twin].twin = edge;
}

void delaunay_init(Delaunay *mesh) {
    static const GridPoint frame[] = {
        {-FRAME_REACH, -FRAME_REACH}, {FRAME_REACH, -FRAME_REACH}, {0, FRAME_REACH}};
    *mesh = (Delaunay){0};
    for (int k = 0; k < FRAME_POINTS; k++) {
        ARRAY_PUSH(&mesh->points, frame[k]);
        ARRAY_PUSH(&mesh->leaving, k);
        ARRAY_PUSH(&mesh->edges, (HalfEdge){k, -1, -1, false});
    }
}

void delaunay_free(Delaunay *mesh) {
    ARRAY_FREE(&mesh->points);
    ARRAY_FREE(&mesh->leaving);
    ARRAY_FREE(&mesh->edges);
    ARRAY_FREE(&mesh->pending);
}

bool delaunay_lacks_memory(const Delaunay *mesh) {
    return mesh->points.failed || mesh->leaving.failed || mesh->edges.failed ||
           mesh->pending.failed;
}

// Walks towards the point. Trying the sides in a changing order keeps the walk out of circles.
int delaunay_locate(Delaunay *mesh, GridPoint point) {
    uint32_t random = 1;
    for (bool has_moved = true; has_moved;) {
        random = random * 1664525 + 1013904223;
        int edge = mesh->near - mesh->near % 3 + (int)(random >> 16) % 3;
        has_moved = false;
        for (int k = 0; k < 3 && !has_moved; k++, edge = next_edge(edge)) {
            has_moved = orientation(delaunay_start(mesh, edge),
                                    delaunay_start(mesh, next_edge(edge)), point) < 0;
            mesh->near = has_moved ? mesh->edges.items[edge].twin : edge;
        }
    }
    return mesh->near - mesh->near % 3;
}

// Replaces an edge by the other diagonal of its two triangles.
static void flip(Delaunay *mesh, int edge) {
    const HalfEdge *edges = mesh->edges.items;
    int twin = edges[edge].twin;
    const int places[] = {next_edge(edge), previous_edge(edge), next_edge(twin),
                          previous_edge(twin)};
    const HalfEdge sides[] = {edges[places[0]], edges[places[1]], edges[places[2]],
                              edges[places[3]]};
    for (int k = 0; k < 4; k++)
        put_edge(mesh, places[k], sides[(k + 1) % 4]);
    put_edge(mesh, edge, (HalfEdge){sides[3].start, twin, -1, sides[0].is_inside});
    put_edge(mesh, twin, (HalfEdge){sides[1].start, edge, -1, sides[0].is_inside});
}

static void flip_pending(Delaunay *mesh) {
    while (mesh->pending.count > 0) {
        int edge = mesh->pending.items[--mesh->pending.count];
        int twin = mesh->edges.items[edge].twin;
        if (twin < 0 || mesh->edges.items[edge].segment >= 0 ||
            !is_in_circle(delaunay_start(mesh, twin), delaunay_start(mesh, next_edge(twin)),
                          delaunay_start(mesh, previous_edge(twin)),
                          delaunay_start(mesh, previous_edge(edge))))
            continue;
        flip(mesh, edge);
        const int sides[] = {next_edge(edge), previous_edge(edge), next_edge(twin),
                             previous_edge(twin)};
        for (int k = 0; k < 4; k++)
            ARRAY_PUSH(&mesh->pending, sides[k]);
    }
}

void delaunay_restore(Delaunay *mesh) {
    for (int edge = 0; edge < mesh->edges.count; edge++) {
        ARRAY_PUSH(&mesh->pending, edge);
        flip_pending(mesh);
    }
}

// A point on an edge makes one triangle with no area, which the first flip removes.
int delaunay_insert(Delaunay *mesh, GridPoint point) {
    int first = delaunay_locate(mesh, point);
    HalfEdge sides[3];
    for (int k = 0; k < 3; k++) {
        sides[k] = mesh->edges.items[first + k];
        GridPoint corner = delaunay_start(mesh, first + k);
        if (corner.x == point.x && corner.y == point.y)
            return sides[k].start;
    }
    int number = mesh->points.count;
    ARRAY_PUSH(&mesh->points, point);
    ARRAY_PUSH(&mesh->leaving, 0);
    if (!ARRAY_RESERVE(&mesh->edges, 6) || delaunay_lacks_memory(mesh))
        return number;
    const int triangles[] = {first, mesh->edges.count, mesh->edges.count + 3};
    mesh->edges.count += 6;
    for (int k = 0; k < 3; k++) {
        bool is_inside = sides[k].is_inside;
        put_edge(mesh, triangles[k], sides[k]);
        put_edge(mesh, triangles[k] + 1,
                 (HalfEdge){sides[(k + 1) % 3].start, triangles[(k + 1) % 3] + 2, -1, is_inside});
        put_edge(mesh, triangles[k] + 2,
                 (HalfEdge){number, triangles[(k + 2) % 3] + 1, -1, is_inside});
        ARRAY_PUSH(&mesh->pending, triangles[k]);
    }
    flip_pending(mesh);
    return number;
}

// The half-edge between two points that are joined. At most one of them may be the frame's.
static int find_edge(const Delaunay *mesh, int from, int to) {
    if (from < FRAME_POINTS)
        return mesh->edges.items[find_edge(mesh, to, from)].twin;
    int edge = mesh->leaving.items[from];
    while (mesh->edges.items[next_edge(edge)].start != to)
        edge = delaunay_turn(mesh, edge);
    return edge;
}

// Lists the edges that the line between two points crosses, in `pending`, each by its two ends.
static Obstacle list_crossings(Delaunay *mesh, int from, int to) {
    const HalfEdge *edges = mesh->edges.items;
    GridPoint a = mesh->points.items[from];
    GridPoint b = mesh->points.items[to];
    int edge = mesh->leaving.items[from];
    while (orientation(a, b, delaunay_start(mesh, next_edge(edge))) > 0 ||
           orientation(a, b, delaunay_start(mesh, previous_edge(edge))) <= 0)
        edge = delaunay_turn(mesh, edge);
    // Each edge in turn starts on the line, or on its right.
    for (edge = next_edge(edge); edges[edge].start != to;) {
        if (orientation(a, b, delaunay_start(mesh, edge)) == 0)
            return (Obstacle){edges[edge].start, -1};
        if (edges[edge].segment >= 0)
            return (Obstacle){-1, edges[edge].segment};
        ARRAY_PUSH(&mesh->pending, edges[edge].start);
        ARRAY_PUSH(&mesh->pending, edges[next_edge(edge)].start);
        int beyond = previous_edge(edges[edge].twin);
        edge = orientation(a, b, delaunay_start(mesh, beyond)) > 0 ? previous_edge(beyond) : beyond;
    }
    return NO_OBSTACLE;
}

static bool separates(GridPoint a, GridPoint b, GridPoint one, GridPoint other) {
    int64_t first = orientation(a, b, one);
    int64_t second = orientation(a, b, other);
    return (first < 0 && second > 0) || (first > 0 && second < 0);
}

// Sloan's method (1993): each crossing edge flips once its two triangles make a convex shape.
static void flip_crossings(Delaunay *mesh, GridPoint a, GridPoint b) {
    int32_t *ends = mesh->pending.items;
    while (mesh->pending.count > 0) {
        int kept = 0;
        for (int i = 0; i < mesh->pending.count; i += 2) {
            int edge = find_edge(mesh, ends[i], ends[i + 1]);
            int twin = mesh->edges.items[edge].twin;
            if (separates(delaunay_start(mesh, previous_edge(edge)),
                          delaunay_start(mesh, previous_edge(twin)), delaunay_start(mesh, edge),
                          delaunay_start(mesh, twin)))
                flip(mesh, edge);
            if (separates(a, b, delaunay_start(mesh, edge), delaunay_start(mesh, twin))) {
                ends[kept++] = mesh->edges.items[edge].start;
                ends[kept++] = mesh->edges.items[twin].start;
            }
        }
        mesh->pending.count = kept;
    }
}

Obstacle delaunay_constrain(Delaunay *mesh, int from, int to, int segment) {
    Obstacle obstacle = list_crossings(mesh, from, to);
    if (obstacle.point >= 0 || obstacle.segment >= 0 || mesh->pending.failed) {
        mesh->pending.count = 0;
        return obstacle;
    }
    flip_crossings(mesh, mesh->points.items[from], mesh->points.items[to]);
    HalfEdge *edge = &mesh->edges.items[find_edge(mesh, from, to)];
    obstacle.segment = edge->segment;
    edge->segment = mesh->edges.items[edge->twin].segment = segment;
    return obstacle;
}

void delaunay_mark_inside(Delaunay *mesh) {
    HalfEdge *edges = mesh->edges.items;
    for (int i = 0; i < mesh->edges.count; i++)
        edges[i].is_inside = true;
    ARRAY_PUSH(&mesh->pending, mesh->leaving.items[0]);
    while (mesh->pending.count > 0) {
        int edge = mesh->pending.items[--mesh->pending.count];
        for (; edges[edge].is_inside; edge = next_edge(edge)) {
            edges[edge].is_inside = false;
            if (edges[edge].twin >= 0 && edges[edge].segment < 0)
                ARRAY_PUSH(&mesh->pending, edges[edge].twin);
        }
    }
}
