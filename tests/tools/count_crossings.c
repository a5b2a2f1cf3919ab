// Tries every edge against every triangle. It shares nothing with the solver; the tests load it.
#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    double x[3];
} Point;

long count_crossings(const Point *points, const int *edges, long edge_count, const int *triangles,
                     long triangle_count);

static long double volume(Point a, Point b, Point c, Point d) {
    long double sum = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        sum +=
            ((long double)b.x[i] - a.x[i]) * (((long double)c.x[j] - a.x[j]) * (d.x[k] - a.x[k]) -
                                              ((long double)c.x[k] - a.x[k]) * (d.x[j] - a.x[j]));
    }
    return sum;
}

static bool crosses(const Point *points, const int edge[2], const int triangle[3]) {
    for (int i = 0; i < 6; i++) {
        if (edge[i / 3] == triangle[i % 3])
            return false;
    }
    Point p = points[edge[0]];
    Point q = points[edge[1]];
    const Point at[] = {points[triangle[0]], points[triangle[1]], points[triangle[2]]};
    if (volume(at[0], at[1], at[2], p) * volume(at[0], at[1], at[2], q) >= 0)
        return false;
    bool left = false;
    bool right = false;
    for (int i = 0; i < 3; i++) {
        left |= volume(p, q, at[i], at[(i + 1) % 3]) > 0;
        right |= volume(p, q, at[i], at[(i + 1) % 3]) < 0;
    }
    return left != right;
}

typedef struct {
    Point low, high;
} Box;

static Box box_around(const Point *points, const int *corners, int count) {
    Box box = {points[*corners], points[*corners]};
    for (int i = 0; i < 3 * count; i++) {
        double x = points[corners[i / 3]].x[i % 3];
        box.low.x[i % 3] = x < box.low.x[i % 3] ? x : box.low.x[i % 3];
        box.high.x[i % 3] = x > box.high.x[i % 3] ? x : box.high.x[i % 3];
    }
    return box;
}

static bool meet(const Box *a, const Box *b) {
    for (int i = 0; i < 3; i++) {
        if (a->low.x[i] > b->high.x[i] || b->low.x[i] > a->high.x[i])
            return false;
    }
    return true;
}

// Boxes around runs of edges only save time.
long count_crossings(const Point *points, const int *edges, long edge_count, const int *triangles,
                     long triangle_count) {
    enum { RUN = 32 };
    Box *boxes = malloc((size_t)triangle_count * sizeof *boxes);
    if (!boxes)
        return -1;
    for (long t = 0; t < triangle_count; t++)
        boxes[t] = box_around(points, triangles + 3 * t, 3);
    long count = 0;
    for (long first = 0; first < edge_count; first += RUN) {
        long end = first + RUN < edge_count ? first + RUN : edge_count;
        Box run = box_around(points, edges + 2 * first, 2 * (int)(end - first));
        for (long t = 0; t < triangle_count; t++) {
            for (long e = meet(&run, &boxes[t]) ? first : end; e < end; e++) {
                Box own = box_around(points, edges + 2 * e, 2);
                count += meet(&own, &boxes[t]) && crosses(points, edges + 2 * e, triangles + 3 * t);
            }
        }
    }
    free(boxes);
    return count;
}
