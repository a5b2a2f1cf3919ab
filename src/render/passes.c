#include "render/survey.h"

#include <string.h>

struct Surveyor {
    Arena arena;
    DrawList list;
    DrawItem *items; // of the list
    Geometry geometry;
    Raster raster;
    ClipPoint *earlier;
    Survey survey;
    bool *drawn; // by tile: its pixels may not all be zero
    Isa isa;
};

// Passes show the surfaces as they are, whatever their shaders would do to them.
static void adopt(Surveyor *surveyor, const DrawList *list) {
    surveyor->list = *list;
    surveyor->list.samples = 1;
    surveyor->list.items = surveyor->items;
    for (int i = 0; i < list->item_count; i++) {
        surveyor->items[i] = list->items[i];
        surveyor->items[i].material = (Material){.shader = SHADER_NORMAL};
        surveyor->items[i].back = NULL;
    }
}

static bool allocate(Surveyor *surveyor, const DrawList *list, unsigned set) {
    Arena *arena = &surveyor->arena;
    surveyor->items = ARENA_NEW(arena, DrawItem, list->item_count);
    if (!surveyor->items)
        return false;
    adopt(surveyor, list);
    if (!geometry_init(&surveyor->geometry, &surveyor->list, arena) ||
        !raster_init(&surveyor->raster, &surveyor->geometry, list->width, list->height, arena))
        return false;
    if (has_pass(set, PASS_FLOW))
        surveyor->earlier = ARENA_NEW(arena, ClipPoint, surveyor->geometry.vertex_count);
    surveyor->drawn = ARENA_NEW(arena, bool, surveyor->raster.bins_per_slice);
    surveyor->survey = (Survey){&surveyor->raster, surveyor->earlier,
                                .passes = {.width = list->width, .height = list->height}};
    for (PassKind kind = 0; kind < PASS_COUNT; kind++) {
        size_t size = (size_t)list->width * (size_t)list->height * pass_pixel_bytes(kind);
        if (has_pass(set, kind))
            surveyor->survey.passes.pixels[kind] = (Bytes){ARENA_NEW(arena, char, size), size};
    }
    return !arena->failed;
}

Surveyor *surveyor_create(const DrawList *list, unsigned set) {
    Arena arena = {0};
    Surveyor *surveyor = ARENA_NEW(&arena, Surveyor, 1);
    if (!surveyor)
        return NULL;
    surveyor->arena = arena;
    if (allocate(surveyor, list, set))
        return surveyor;
    surveyor_destroy(surveyor);
    return NULL;
}

void surveyor_destroy(Surveyor *surveyor) {
    if (surveyor) {
        raster_free(&surveyor->raster);
        arena_free(&surveyor->arena);
    }
}

static void remember_job(void *context, const Worker *worker) {
    Surveyor *surveyor = context;
    const Geometry *geometry = &surveyor->geometry;
    View view = view_from_camera(&surveyor->list);
    geometry_shade_vertices(geometry, surveyor->list.camera.position, worker);
    for (const Part *part = geometry->parts; part < geometry->parts + geometry->part_count; part++)
        view_project(&view, part, (Range){0, part->item->mesh->vertex_count},
                     surveyor->earlier + part->vertices.begin,
                     surveyor->raster.screen + part->vertices.begin);
}

void surveyor_remember(Surveyor *surveyor, const DrawList *list, Machine *machine) {
    adopt(surveyor, list);
    team_run(machine, 1, remember_job, surveyor);
}

static void clear_tile(const Passes *passes, const Tile *tile) {
    for (PassKind kind = 0; kind < PASS_COUNT; kind++) {
        for (int y = tile->top; y < tile->top + tile->height && passes->pixels[kind].data; y++)
            memset(passes->pixels[kind].data +
                       (size_t)(y * passes->width + tile->left) * pass_pixel_bytes(kind),
                   0, (size_t)tile->width * pass_pixel_bytes(kind));
    }
}

static void draw_job(void *context, const Worker *worker) {
    Surveyor *surveyor = context;
    View view = view_from_camera(&surveyor->list);
    geometry_shade_vertices(&surveyor->geometry, surveyor->survey.eye, worker);
    raster_prepare(&surveyor->raster, &view, worker);
    Tile tile;
    for (int number; (number = raster_take_tile(&surveyor->raster, &tile)) >= 0;) {
        bool occupied = ISA_PICK(raster_tile, surveyor->isa)(&surveyor->raster, number, &tile);
        if (occupied)
            ISA_PICK(survey_tile, surveyor->isa)(&surveyor->survey, &tile);
        else if (surveyor->drawn[number])
            clear_tile(&surveyor->survey.passes, &tile);
        surveyor->drawn[number] = occupied;
    }
}

const Passes *surveyor_draw(Surveyor *surveyor, const DrawList *list, Machine *machine) {
    adopt(surveyor, list);
    surveyor->isa = machine->isa;
    surveyor->raster.out_of_memory = false;
    surveyor->survey.eye = list->camera.position;
    team_run(machine, raster_useful_threads(list), draw_job, surveyor);
    return surveyor->raster.out_of_memory ? NULL : &surveyor->survey.passes;
}
