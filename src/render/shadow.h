// Shadow maps (Williams, 1978): the depth that each light sees, drawn by the same rasterizer.
//
// Texels have a fixed size and position in the world, and a map is only the window of them that
// holds this frame's casters. So the shadow of a still object does not shimmer, and a small one is
// cheap. The texels grow only if the casters spread wider than the largest map.
#pragma once

#include "render/penumbra.h"
#include "render/raster.h"

enum {
    MAX_MAP_SIDE = 1024,
    FILTER_TAPS = 8, // along each side of the filter
    FILTER_REACH = FILTER_TAPS / 2,
    FILTER_WIDTHS = 16, // kernels, from sharp at a contact to soft
    FILTER_PHASES = 32, // positions within a texel
    FILTER_SUM = 128,
};

// A map holds inverse depth (larger is nearer to the light) as 16-bit levels. The range leaves room
// for the difference of two levels.
enum {
    LEVEL_NOTHING = -12000,
    LEVEL_FARTHEST = -6000, // of a receiver
    LEVEL_NEAREST = 16000,  // casters are from 0 to this
    LEVEL_MAX_SLOPE = 400,  // per texel
    NEAR_EDGE = 1,          // the lowest bit: the filter may meet a depth discontinuity
};

// An Axis in single precision.
typedef struct {
    Float3 along;
    float offset;
} Axis32;

typedef struct {
    bool used;
    Vec3 right, down, forward; // unit
    View view;
    Axis32 x, y, z, w; // the view's axes
    // The right and down axes, scaled by the levels in one texel's width of inverse depth. They
    // give the slope of a receiver's plane.
    Float3 slope_axis_x, slope_axis_y;
    // A texel's width: in metres, or for a point light in metres per metre of distance.
    double texel;
    float farthest, levels_per_inv_depth;
    float levels_per_texel; // levels in a depth of one texel's width
    int16_t *levels;        // rows of view.width
    Penumbra penumbra;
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

// Draws every light's maps. The whole team calls it, after the vertex stage.
void shadows_draw(Shadows *shadows, const DrawList *list, Raster *raster, Isa isa,
                  const Worker *worker);

// Copies a tile's depths into the map. An empty tile is not read.
typedef void StoreDepths(const ShadowMap *map, const Tile *tile, bool occupied);
ISA_DECLARE(StoreDepths, shadow_store_tile);

// Sets NEAR_EDGE on the texels near a depth discontinuity. The scratch has two bytes for each
// texel.
typedef void MarkEdges(const ShadowMap *map, uint8_t *scratch);
ISA_DECLARE(MarkEdges, shadow_mark_edges);
