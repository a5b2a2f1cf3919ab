// Projection onto a grid of pixels, and clipping.
#pragma once

#include "render/geometry.h"

enum { SUBPIXEL_BITS = 8, SUBPIXELS = 1 << SUBPIXEL_BITS, MAX_CORNERS = 9 };

// A linear function of a position.
typedef struct {
    Vec3 along;
    double offset;
} Axis;

// A position is seen at pixel (x/w, y/w), counted from the top left corner of the image.
// Its closeness z/w is positive, larger for nearer things, and linear across the image.
typedef struct {
    Axis x, y, z, w;
    int width, height;
    int samples;
    bool casters_only;
    double near;       // nothing with a smaller w is drawn
    double line_width; // pixels
} View;

typedef struct {
    float x, y, z, w;
} ClipPoint;

typedef struct {
    int32_t x, y; // subpixels
    float inv_depth;
} ScreenPoint;

// Convex.
typedef struct {
    int count;
    ScreenPoint corner[MAX_CORNERS];
} Polygon;

// The camera's view of positions that have the eye as their origin.
View view_from_camera(const DrawList *list);

// Projects a range of a part's vertices. One that needs clipping gets closeness 0.
void view_project(const View *view, const Part *part, Range vertices, ClipPoint *clip,
                  ScreenPoint *screen);

// What is left after clipping, which may be nothing. Neighbours agree on a shared edge.
void view_clip_triangle(const View *view, const ClipPoint corners[3], Polygon *polygon);
void view_clip_line(const View *view, ClipPoint from, ClipPoint to, Polygon *polygon);

static inline double axis_at(Axis axis, Vec3 position) {
    return vec3_dot(axis.along, position) + axis.offset;
}

// The list's camera, with the axes of its image.
typedef struct {
    Vec3 right, down, forward;
    double focal_length; // pixels
} Pinhole;

Pinhole render_pinhole(const DrawList *list);

// The share of these points that the list's camera has in view.
double render_fraction_in_view(const DrawList *list, const Float3 *points, int count);
