// A constrained Delaunay triangulation, by Lawson's flips. Points have whole coordinates, so that
// every test of a side or a circle is exact.
#pragma once

#include "base/array.h"
#include "base/vec.h"

enum {
    GRID_SIZE = 1 << 24, // coordinates are from 0 to this
    FRAME_POINTS = 3,    // the first points are those of a triangle far around all others
};

typedef struct {
    int32_t x, y;
} GridPoint;

// Half-edges 3*t to 3*t + 2 run anticlockwise round triangle t.
typedef struct {
    int32_t start;   // a point
    int32_t twin;    // or -1, on the frame
    int32_t segment; // the constraint that it lies on, or -1
    bool is_inside;  // the same for all three
} HalfEdge;

typedef struct {
    Array(GridPoint) points;
    IntArray leaving; // by point: a half-edge that starts there
    Array(HalfEdge) edges;
    IntArray pending; // scratch
    int near;         // a half-edge from which the next search starts
} Delaunay;

static inline int next_edge(int edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
static inline int previous_edge(int edge) { return edge % 3 == 0 ? edge + 2 : edge - 1; }

static inline GridPoint delaunay_start(const Delaunay *mesh, int edge) {
    return mesh->points.items[mesh->edges.items[edge].start];
}

// The next half-edge anticlockwise from the same point, which must not be the frame's.
static inline int delaunay_turn(const Delaunay *mesh, int edge) {
    return mesh->edges.items[previous_edge(edge)].twin;
}

// Twice a triangle's area; it is positive if the corners run anticlockwise.
static inline int64_t orientation(GridPoint a, GridPoint b, GridPoint c) {
    return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
}

// Once memory has run out, no other function may be called but delaunay_free.
void delaunay_init(Delaunay *mesh);
void delaunay_free(Delaunay *mesh);
bool delaunay_lacks_memory(const Delaunay *mesh);

// The first half-edge of a triangle that holds the point.
int delaunay_locate(Delaunay *mesh, GridPoint point);

// Adds a point, which must be on no constraint, and returns its number. If there is one there
// already, it returns that one's.
int delaunay_insert(Delaunay *mesh, GridPoint point);

// What keeps two points from being joined. Both are -1 if nothing does.
typedef struct {
    int point, segment;
} Obstacle;

// Joins two points by an edge that never flips. The mesh may then need delaunay_restore.
Obstacle delaunay_constrain(Delaunay *mesh, int from, int to, int segment);

// Marks the triangles that the constraints cut off from the frame.
void delaunay_mark_inside(Delaunay *mesh);

// Flips edges until each is a constraint, or has an empty circle.
void delaunay_restore(Delaunay *mesh);
