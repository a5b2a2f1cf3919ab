// A sewing pattern: flat panels, where they start, and which of their edges are sewn together.
#pragma once

#include "base/arena.h"
#include "base/transform.h"
#include "pattern/curve.h"

enum { MAX_PANELS = 256, MAX_PATTERN_EDGES = 8192 };

typedef struct {
    Curve curve; // m
    int seam;    // or -1
} PanelEdge;

typedef struct {
    const char *name;
    const char *label; // empty if it has none
    Transform placement;
    PanelEdge *edges; // a closed loop, which may run either way
    int edge_count;

    // pattern_arrange sets these.
    double signed_area; // m²; positive if the loop runs anticlockwise
    bool is_turned;     // its right side faces its own -z
    Vec3 offset;        // of its place in the layout
} Panel;

typedef struct {
    int panel, edge;
} EdgeName;

typedef struct {
    EdgeName sides[2];
    bool starts_meet; // or else the first's end meets the second's start
} Seam;

typedef struct {
    Panel *panels;
    Seam *seams;
    int panel_count, seam_count;
    bool has_directions; // or else `starts_meet` has yet to be chosen
    Vec3 size;           // m, of the layout
} Pattern;

static inline PanelEdge *pattern_edge(const Pattern *pattern, EdgeName name) {
    return &pattern->panels[name.panel].edges[name.edge];
}

// Turns the right side of each panel outward, chooses any directions that the seams lack, and lays
// the panels out side by side.
void pattern_arrange(Pattern *pattern);

// Where a point of a panel is in the layout, in metres. All panels show their right sides there.
static inline Vec3 panel_laid_out(const Panel *panel, Vec3 point) {
    return vec3_add((Vec3){panel->is_turned ? -point.x : point.x, point.y, 0}, panel->offset);
}

// The box around a panel, in its own frame.
Bounds panel_bounds(const Panel *panel);
