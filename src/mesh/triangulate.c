// Ear clipping (Meisters, 1975), in the polygon's mean plane.
#include "mesh/triangulate.h"

typedef struct {
    double x, y;
    int before, after;
    bool is_ear;
} Vertex;

// Returns twice the signed area of a triangle, which is positive if the path a, b, c turns left.
static double turn(const Vertex *a, const Vertex *b, const Vertex *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double squared_distance(const Vertex *a, const Vertex *b) {
    return (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
}

// A polygon with a hole visits some positions twice, so a vertex that coincides with a corner of
// the ear does not block it.
static bool is_ear(const Vertex *ring, const Vertex *tip) {
    const Vertex *a = &ring[tip->before];
    const Vertex *c = &ring[tip->after];
    if (!(turn(a, tip, c) > 0))
        return false;
    for (const Vertex *other = &ring[c->after]; other != a; other = &ring[other->after]) {
        if (turn(a, tip, other) >= 0 && turn(tip, c, other) >= 0 && turn(c, a, other) >= 0 &&
            squared_distance(other, a) > 0 && squared_distance(other, tip) > 0 &&
            squared_distance(other, c) > 0)
            return false;
    }
    return true;
}

static void flatten(Vertex *ring, const Float3 *positions, const PolygonCorner *corners,
                    int count) {
    Vec3 start = vec3_from(positions[corners[0].vertex]);
    Vec3 normal = {0};
    for (int i = 2; i < count; i++)
        normal = vec3_add(normal,
                          vec3_cross(vec3_sub(vec3_from(positions[corners[i - 1].vertex]), start),
                                     vec3_sub(vec3_from(positions[corners[i].vertex]), start)));
    normal = vec3_unit(normal);
    Vec3 x = vec3_perpendicular(normal);
    Vec3 y = vec3_cross(normal, x);
    for (int i = 0; i < count; i++) {
        Vec3 offset = vec3_sub(vec3_from(positions[corners[i].vertex]), start);
        ring[i] = (Vertex){vec3_dot(offset, x), vec3_dot(offset, y), (i + count - 1) % count,
                           (i + 1) % count, false};
    }
    for (int i = 0; i < count && count > 3; i++)
        ring[i].is_ear = is_ear(ring, &ring[i]);
}

// Chooses the ear with the shortest diagonal, which makes the fewest slivers. A ring that has no
// area left, or crosses itself, may have no ear; then the corner with the least area is cut.
static int choose_tip(const Vertex *ring, int first) {
    int best = first;
    double min = INFINITY;
    for (int i = first, looked = 0; !looked || i != first; i = ring[i].after, looked++) {
        const Vertex *a = &ring[ring[i].before];
        const Vertex *c = &ring[ring[i].after];
        double cost = ring[i].is_ear ? squared_distance(a, c) : fabs(turn(a, &ring[i], c));
        if (ring[i].is_ear != ring[best].is_ear ? ring[i].is_ear : cost < min) {
            best = i;
            min = cost;
        }
    }
    return best;
}

Triangle *triangulate(const Polygons *polygons, Arena *arena, int *count) {
    *count = polygons->starts[polygons->count] - 2 * polygons->count;
    Triangle *triangles = ARENA_NEW(arena, Triangle, *count);
    Vertex ring[MAX_POLYGON_CORNERS] = {0};
    for (int i = 0, made = 0; triangles && i < polygons->count; i++) {
        int start = polygons->starts[i];
        int left = polygons->starts[i + 1] - start;
        flatten(ring, polygons->positions, polygons->corners + start, left);
        for (int first = 1; left >= 3; left--) {
            int tip = left > 3 ? choose_tip(ring, first) : first;
            int before = ring[tip].before;
            int after = first = ring[tip].after;
            triangles[made++] = (Triangle){{start + before, start + tip, start + after}};
            ring[before].after = after;
            ring[after].before = before;
            ring[before].is_ear = left > 4 && is_ear(ring, &ring[before]);
            ring[after].is_ear = left > 4 && is_ear(ring, &ring[after]);
        }
    }
    return triangles;
}
