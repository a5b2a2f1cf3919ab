#include "render/raster.h"

enum { MAX_SLICES = 8 };

bool raster_init(Raster *raster, const Geometry *geometry, int width, int height, Arena *arena) {
    raster->geometry = geometry;
    raster->vertices = ARENA_NEW(arena, ProjectedVertex, geometry->vertex_count);
    raster->bins_per_slice = ceil_div(width, TILE_WIDTH) * ceil_div(height, TILE_HEIGHT);
    raster->bins = ARENA_NEW(arena, IntList, MAX_SLICES * raster->bins_per_slice);
    return !arena->failed;
}

void raster_free(Raster *raster) {
    for (int i = 0; raster->bins && i < MAX_SLICES * raster->bins_per_slice; i++) {
        if (raster->bins[i].items) // leaves the pages of unused slices untouched
            list_free(&raster->bins[i]);
    }
}

static void project_vertices(const Raster *raster, const View *view, const Worker *worker) {
    for (int i = 0; i < raster->geometry->part_count; i++) {
        const Part *part = &raster->geometry->parts[i];
        Range share = team_share(worker, part->vertices.end - part->vertices.begin);
        for (int vertex = share.begin; vertex < share.end; vertex++)
            raster->vertices[part->vertices.begin + vertex] =
                view_project(view, part_position(part, vertex));
    }
}

static bool faces_away(const Polygon *polygon) {
    int64_t area = 0;
    for (int i = 2; i < polygon->count; i++)
        area += screen_area(polygon->corner[0], polygon->corner[i - 1], polygon->corner[i]);
    return area >= 0;
}

static bool bin_primitive(const Raster *raster, const Part *part, int primitive, IntList *bins) {
    const View *view = &raster->view;
    Polygon polygon;
    raster_outline(raster, part, primitive, &polygon);
    if (polygon.count < 3 || (part->item->one_sided && faces_away(&polygon)))
        return true;
    PixelBox box =
        pixels_under(polygon.corner, polygon.count, view->samples, view->width, view->height);
    if (box.left > box.right || box.top > box.bottom)
        return true;
    for (int row = box.top / TILE_HEIGHT; row <= box.bottom / TILE_HEIGHT; row++) {
        for (int column = box.left / TILE_WIDTH; column <= box.right / TILE_WIDTH; column++) {
            IntList *bin = &bins[row * raster->tile_columns + column];
            if (!list_reserve(bin, 1))
                return false;
            bin->items[bin->count++] = primitive;
        }
    }
    return true;
}

static bool fill_slice(const Raster *raster, int slice) {
    IntList *bins = raster->bins + slice * raster->bins_per_slice;
    for (int i = 0; i < raster->tile_count; i++)
        bins[i].count = 0;
    Range share = team_share(&(Worker){.index = slice, .count = raster->slice_count},
                             raster->geometry->primitive_count);
    for (int i = 0; i < raster->geometry->part_count; i++) {
        const Part *part = &raster->geometry->parts[i];
        if (raster->view.casters_only && !part->item->casts_shadows)
            continue;
        int end = min_int(share.end, part->primitives.end);
        for (int primitive = max_int(share.begin, part->primitives.begin); primitive < end;
             primitive++) {
            if (!bin_primitive(raster, part, primitive, bins))
                return false;
        }
    }
    return true;
}

void raster_prepare(Raster *raster, const View *view, const Worker *worker) {
    team_wait(worker); // for the vertex stage, and for the tiles of any earlier view
    if (worker->index == 0) {
        raster->view = *view;
        raster->tile_columns = ceil_div(view->width, TILE_WIDTH);
        raster->tile_count = raster->tile_columns * ceil_div(view->height, TILE_HEIGHT);
        raster->slice_count = min_int(worker->count, MAX_SLICES);
        raster->next_tile = 0;
    }
    project_vertices(raster, view, worker);
    team_wait(worker);
    if (worker->index < raster->slice_count && !fill_slice(raster, worker->index))
        raster->out_of_memory = true;
    team_wait(worker);
}

int raster_take_tile(Raster *raster, Tile *tile) {
    int number = raster->next_tile++;
    if (number >= raster->tile_count)
        return -1;
    tile->left = number % raster->tile_columns * TILE_WIDTH;
    tile->top = number / raster->tile_columns * TILE_HEIGHT;
    tile->width = min_int(TILE_WIDTH, raster->view.width - tile->left);
    tile->height = min_int(TILE_HEIGHT, raster->view.height - tile->top);
    return number;
}
