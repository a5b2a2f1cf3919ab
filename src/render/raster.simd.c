// Scan conversion with exact integer edges, and the depth test.
#include "render/patch_lanes.h"

static const int64_t FAR_FROM_EDGE = 1 << 30; // more than an edge's function changes across a tile

// Pixel (x, y) of the tile has a sample inside the edge if step_x*x + step_y*y + start >= 0.
typedef struct {
    int32_t step_x, step_y;
    int32_t start[MAX_SAMPLES];
} EdgeTest;

// Corners are in subpixels from the tile's corner, and clockwise on the screen.
LANES_INLINE EdgeTest edge_test(ScreenPoint from, ScreenPoint to, int samples) {
    EdgeTest edge = {.step_x = from.y - to.y, .step_y = to.x - from.x};
    // A sample exactly on an edge belongs to the triangle that has it as a top or left edge.
    bool owns_ties = edge.step_x > 0 || (edge.step_x == 0 && edge.step_y > 0);
    int64_t at_corner = -(int64_t)edge.step_x * from.x - (int64_t)edge.step_y * from.y - !owns_ties;
    // Samples lie on eighths of a pixel, so rounding down to those units changes no sign.
    int64_t eighths = at_corner >> (SUBPIXEL_BITS - 3);
    int32_t whole = (int32_t)(eighths > 8 * FAR_FROM_EDGE    ? FAR_FROM_EDGE
                              : eighths < -8 * FAR_FROM_EDGE ? -FAR_FROM_EDGE
                                                             : eighths >> 3);
    for (int i = 0; i < samples; i++) {
        SamplePlace place = sample_place(samples, i);
        edge.start[i] =
            whole + (((int32_t)(eighths & 7) + edge.step_x * place.x + edge.step_y * place.y) >> 3);
    }
    return edge;
}

// Whether the edge leaves out every sample of the box.
LANES_INLINE bool excludes(const EdgeTest *edge, PixelBox box) {
    int64_t x = edge->step_x > 0 ? box.right + 1 : box.left - 1;
    int64_t y = edge->step_y > 0 ? box.bottom + 1 : box.top - 1;
    return edge->step_x * x + edge->step_y * y + edge->start[0] < 0;
}

// The closeness at pixel (x, y) of the tile is step_x*x + step_y*y + start.
typedef struct {
    float step_x, step_y;
    float start[MAX_SAMPLES];
} DepthPlane;

LANES_INLINE DepthPlane depth_plane(const ScreenPoint corner[3], int64_t area, int samples) {
    double rise_1 = (double)corner[1].closeness - corner[0].closeness;
    double rise_2 = (double)corner[2].closeness - corner[0].closeness;
    double scale = SUBPIXELS / (double)area;
    double step_x =
        (rise_1 * (corner[2].y - corner[0].y) - rise_2 * (corner[1].y - corner[0].y)) * scale;
    double step_y =
        (rise_2 * (corner[1].x - corner[0].x) - rise_1 * (corner[2].x - corner[0].x)) * scale;
    float at_corner =
        (float)(corner[0].closeness - (step_x * corner[0].x + step_y * corner[0].y) / SUBPIXELS);
    DepthPlane plane = {.step_x = (float)step_x, .step_y = (float)step_y};
    for (int i = 0; i < samples; i++) {
        SamplePlace place = sample_place(samples, i);
        plane.start[i] =
            at_corner + (plane.step_x * ((float)place.x / 8) + plane.step_y * ((float)place.y / 8));
    }
    return plane;
}

LANES_INLINE void fill_box(Tile *tile, PixelBox box, const EdgeTest edges[3],
                           const DepthPlane *plane, int primitive, int samples) {
    int left = box.left & -PATCH_WIDTH;
    int top = box.top & -PATCH_HEIGHT;
    Ints row_start[3];
    for (int k = 0; k < 3; k++)
        row_start[k] =
            (lane_columns() + left) * edges[k].step_x + (lane_rows() + top) * edges[k].step_y;
    for (int y = top; y <= box.bottom; y += PATCH_HEIGHT) {
        Ints edge[3] = {row_start[0], row_start[1], row_start[2]};
        Floats row_closeness = to_floats(lane_rows() + y) * plane->step_y;
        int at = patch_at(left, y) * samples * LANES;
        for (int x = left; x <= box.right; x += PATCH_WIDTH) {
            Floats pixel_closeness = to_floats(lane_columns() + x) * plane->step_x + row_closeness;
            for (int i = 0; i < samples; i++, at += LANES) {
                Ints signs = (edge[0] + edges[0].start[i]) | (edge[1] + edges[1].start[i]) |
                             (edge[2] + edges[2].start[i]);
                Floats closeness = pixel_closeness + plane->start[i];
                Floats before = load(tile->closeness + at);
                Mask wins = less_ints(splat_int(-1), signs) & less(before, closeness);
                store(tile->closeness + at, choose(wins, closeness, before));
                store_ints(tile->primitive + at, choose_ints(wins, splat_int(primitive),
                                                             load_ints(tile->primitive + at)));
            }
            for (int k = 0; k < 3; k++)
                edge[k] += edges[k].step_x * PATCH_WIDTH;
        }
        for (int k = 0; k < 3; k++)
            row_start[k] += edges[k].step_y * PATCH_HEIGHT;
    }
}

LANES_INLINE ScreenPoint in_tile(const Tile *tile, ScreenPoint point) {
    return (ScreenPoint){point.x - tile->left * SUBPIXELS, point.y - tile->top * SUBPIXELS,
                         point.closeness};
}

LANES_INLINE void draw_triangle(Tile *tile, ScreenPoint a, ScreenPoint b, ScreenPoint c,
                                int primitive, int samples) {
    int64_t area = screen_area(a, b, c);
    const ScreenPoint corner[3] = {in_tile(tile, a), in_tile(tile, area > 0 ? b : c),
                                   in_tile(tile, area > 0 ? c : b)};
    PixelBox box = pixels_under(corner, 3, samples, tile->width, tile->height);
    if (area == 0 || box.left > box.right || box.top > box.bottom)
        return;
    const EdgeTest edges[3] = {edge_test(corner[0], corner[1], samples),
                               edge_test(corner[1], corner[2], samples),
                               edge_test(corner[2], corner[0], samples)};
    bool large = (box.right - box.left) * (box.bottom - box.top) > 100;
    if (large && (excludes(&edges[0], box) || excludes(&edges[1], box) || excludes(&edges[2], box)))
        return;
    DepthPlane plane = depth_plane(corner, area > 0 ? area : -area, samples);
    fill_box(tile, box, edges, &plane, primitive, samples);
}

// Inlined once for each number of samples.
LANES_INLINE bool draw_bins(const Raster *raster, int number, Tile *tile, int samples) {
    const Part *part = raster->geometry->parts;
    bool started = false;
    for (int slice = 0; slice < raster->slice_count; slice++) {
        const IntList *bin = &raster->bins[slice * raster->bins_per_slice + number];
        if (bin->count > 0 && !started) {
            memset(tile->closeness, 0, (size_t)samples * TILE_PIXELS * sizeof(float));
            memset(tile->primitive, NO_PRIMITIVE, (size_t)samples * TILE_PIXELS * sizeof(int32_t));
            started = true;
        }
        for (size_t i = 0; i < bin->count; i++) {
            int primitive = bin->items[i];
            while (primitive >= part->primitives.end)
                part++;
            Polygon polygon;
            raster_outline(raster, part, primitive, &polygon);
            for (int k = 2; k < polygon.count; k++)
                draw_triangle(tile, polygon.corner[0], polygon.corner[k - 1], polygon.corner[k],
                              primitive, samples);
        }
    }
    return started;
}

bool KERNEL(raster_tile)(const Raster *raster, int number, Tile *tile) {
    return raster->view.samples == 1 ? draw_bins(raster, number, tile, 1)
                                     : draw_bins(raster, number, tile, MAX_SAMPLES);
}
