#include "pattern/pattern.h"

enum { SAMPLES = 16 }; // of an edge, for a panel's bounds and area

static const double LAYOUT_ASPECT = 1.6; // its width over its height, roughly
static const double LAYOUT_GAP = 0.03;   // of its width

Bounds panel_bounds(const Panel *panel) {
    Bounds bounds = BOUNDS_EMPTY;
    for (int i = 0; i < panel->edge_count; i++) {
        Vec3 points[SAMPLES];
        curve_divide(&panel->edges[i].curve, SAMPLES, points);
        for (int k = 0; k < SAMPLES; k++)
            bounds = bounds_with(bounds, points[k]);
    }
    return bounds;
}

static double signed_area(const Panel *panel) {
    double twice = 0;
    for (int i = 0; i < panel->edge_count; i++) {
        Vec3 points[SAMPLES + 1];
        curve_divide(&panel->edges[i].curve, SAMPLES, points);
        points[SAMPLES] = curve_end(&panel->edges[i].curve);
        for (int k = 0; k < SAMPLES; k++)
            twice += vec3_cross(points[k], points[k + 1]).z;
    }
    return twice / 2;
}

// Positive if the loops of a seam's panels run the same way round the garment's surface. Without a
// direction, it is the metres of thread that this would save.
static double agreement(const Pattern *pattern, const Seam *seam) {
    if (pattern->has_directions)
        return seam->starts_meet ? 0 : 1;
    Vec3 ends[2][2];
    for (int k = 0; k < 2; k++) {
        const Transform *placement = &pattern->panels[seam->sides[k].panel].placement;
        const Curve *curve = &pattern_edge(pattern, seam->sides[k])->curve;
        ends[k][0] = transform_point(placement, curve_start(curve));
        ends[k][1] = transform_point(placement, curve_end(curve));
    }
    return vec3_distance(ends[0][0], ends[1][0]) + vec3_distance(ends[0][1], ends[1][1]) -
           vec3_distance(ends[0][0], ends[1][1]) - vec3_distance(ends[0][1], ends[1][0]);
}

// Which way each panel's loop runs, as seen from one side of the piece that it is sewn into.
typedef struct {
    int8_t senses[MAX_PANELS]; // 1 for anticlockwise, -1 for clockwise, or 0 if it is not known yet
    int pieces[MAX_PANELS];    // the first panel of that piece
} Orientation;

// Takes next the panel about which its seams to the known ones are surest, so that a doubtful seam
// cannot twist the garment.
static Orientation orient_loops(const Pattern *pattern) {
    Orientation result = {0};
    double votes[MAX_PANELS] = {0};
    for (int known = 0, piece = 0; known < pattern->panel_count; known++) {
        int next = -1;
        for (int i = 0; i < pattern->panel_count; i++) {
            if (!result.senses[i] && (next < 0 || fabs(votes[i]) > fabs(votes[next])))
                next = i;
        }
        result.senses[next] = votes[next] < 0 ? -1 : 1;
        result.pieces[next] = piece = votes[next] == 0 ? next : piece;
        for (const Seam *seam = pattern->seams; seam < pattern->seams + pattern->seam_count;
             seam++) {
            for (int k = 0; k < 2; k++) {
                if (seam->sides[k].panel == next)
                    votes[seam->sides[1 - k].panel] +=
                        result.senses[next] * agreement(pattern, seam);
            }
        }
    }
    return result;
}

// The right side of each piece is the one that mostly faces away from the pattern's middle.
static void turn_outward(Pattern *pattern, const Orientation *orientation) {
    Vec3 centres[MAX_PANELS];
    double areas[MAX_PANELS];
    double outward[MAX_PANELS] = {0};
    Bounds all = BOUNDS_EMPTY;
    for (int i = 0; i < pattern->panel_count; i++) {
        Panel *panel = &pattern->panels[i];
        panel->signed_area = signed_area(panel);
        centres[i] = transform_point(&panel->placement, bounds_centre(panel_bounds(panel)));
        areas[i] = orientation->senses[i] * panel->signed_area;
        all = bounds_with(all, centres[i]);
    }
    // Panels that all lie in one plane face +z.
    Vec3 middle = vec3_add(bounds_centre(all), (Vec3){0, 0, -1e-6});
    for (int i = 0; i < pattern->panel_count; i++)
        outward[orientation->pieces[i]] +=
            areas[i] * vec3_dot(pattern->panels[i].placement.z, vec3_sub(centres[i], middle));
    for (int i = 0; i < pattern->panel_count; i++)
        pattern->panels[i].is_turned = (areas[i] < 0) != (outward[orientation->pieces[i]] < 0);
}

// Fills rows from the bottom, in the pattern's order.
static void lay_out(Pattern *pattern) {
    Bounds boxes[MAX_PANELS];
    double area = 0;
    double width = 0;
    for (int i = 0; i < pattern->panel_count; i++) {
        Vec3 size = bounds_size(boxes[i] = panel_bounds(&pattern->panels[i]));
        area += size.x * size.y;
        width = fmax(width, size.x);
    }
    width = fmax(width, LAYOUT_ASPECT * sqrt(area));
    double gap = LAYOUT_GAP * width;
    Vec3 corner = {gap, gap, 0};
    pattern->size = corner;
    for (int i = 0; i < pattern->panel_count; i++) {
        Panel *panel = &pattern->panels[i];
        Vec3 size = bounds_size(boxes[i]);
        if (corner.x + size.x > gap + width)
            corner = (Vec3){gap, pattern->size.y, 0};
        panel->offset =
            vec3_sub(corner, (Vec3){panel->is_turned ? -boxes[i].high.x : boxes[i].low.x,
                                    boxes[i].low.y, 0});
        corner.x += size.x + gap;
        pattern->size = vec3_max(pattern->size, (Vec3){corner.x, corner.y + size.y + gap, 0});
    }
}

void pattern_arrange(Pattern *pattern) {
    Orientation orientation = orient_loops(pattern);
    for (Seam *seam = pattern->seams;
         !pattern->has_directions && seam < pattern->seams + pattern->seam_count; seam++)
        seam->starts_meet =
            orientation.senses[seam->sides[0].panel] != orientation.senses[seam->sides[1].panel];
    pattern->has_directions = true;
    turn_outward(pattern, &orientation);
    lay_out(pattern);
}
