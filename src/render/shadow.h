// Shadow maps: what each light sees, drawn by the same rasterizer.
//
// Texels have a fixed size and place in the world, and a map is only the window of them that holds
// this frame's casters. So the shadow of a still object does not shimmer, and a small one is cheap.
// Only if the casters spread wider than the largest map do the texels grow.
#pragma once

#include "render/raster.h"

enum {
    MAX_MAP_SIDE = 1024,
    FILTER_TAPS = 8, // a side
    FILTER_REACH = FILTER_TAPS / 2,
    FILTER_WIDTHS = 16, // from sharp, at a contact, to soft
    FILTER_PHASES = 32, // places within a texel
    FILTER_SUM = 128,
};

// A map holds closeness to the light as 16-bit levels, with room for differences of them.
enum {
    LEVEL_NOTHING = -12000,
    LEVEL_FARTHEST = -6000, // of a receiver
    LEVEL_NEAREST = 16000,  // casters are from 0 to this
    LEVEL_MAX_SLOPE = 400,  // per texel
    NEAR_EDGE = 1,          // the lowest bit: the filter may meet a step in depth here
};

// An Axis in single precision.
typedef struct {
    Float3 along;
    float offset;
} Ruler;

typedef struct {
    bool used;
    Vec3 right, down, forward; // unit
    View view;
    Ruler x, y, z, w;      // the view's
    Float3 rise_x, rise_y; // right and down, in levels for a texel's width of closeness
    double texel; // its width: in metres, or for a point light in metres per metre of distance
    float farthest, levels_per_inv_depth;
    float levels_per_texel; // in a depth of one texel's width
    int16_t *levels;        // rows of view.width
} ShadowMap;

// A directional light has one map; a point light has a cube of them.
typedef struct {
    ShadowMap maps[CUBE_FACES];
    int map_count; // 0 if the light casts no shadows
} Shadow;

typedef struct {
    Shadow *by_light;
    uint8_t *edges; // scratch
    int16_t weights[FILTER_WIDTHS][FILTER_PHASES][FILTER_TAPS];
} Shadows;

// Returns false if memory ran out.
bool shadows_init(Shadows *shadows, const DrawList *list, Arena *arena);

// For the whole team, after the vertex stage.
void shadows_draw(Shadows *shadows, const DrawList *list, Raster *raster, Isa isa,
                  const Worker *worker);

// Copies a tile's depths into the map. An empty tile is not read.
typedef void StoreDepths(const ShadowMap *map, const Tile *tile, bool occupied);
ISA_DECLARE(StoreDepths, shadow_store_tile);

// Sets NEAR_EDGE. The scratch has two bytes a texel.
typedef void MarkEdges(const ShadowMap *map, uint8_t *scratch);
ISA_DECLARE(MarkEdges, shadow_mark_edges);
