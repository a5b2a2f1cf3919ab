// The edges of a flat panel: lines, Bézier curves and circular arcs. Points have z = 0.
#pragma once

#include "base/vec.h"

typedef struct {
    int degree;     // of a Bézier curve, from 1 to 3; an arc has 1
    Vec3 points[4]; // the start, any control points, and the end
    Vec3 centre;    // of an arc
    double sweep;   // degrees anticlockwise; 0 unless it is an arc
} Curve;

static inline Vec3 curve_start(const Curve *curve) { return curve->points[0]; }
static inline Vec3 curve_end(const Curve *curve) { return curve->points[curve->degree]; }

// Bends a line into an arc. Returns false if the radius cannot span it.
bool curve_make_arc(Curve *line, double radius, bool is_large, bool is_anticlockwise);

double curve_length(const Curve *curve);

// The degrees that it turns through, either way.
double curve_turning(const Curve *curve);

// Gives the starts of `count` pieces of equal length.
void curve_divide(const Curve *curve, int count, Vec3 *starts);
