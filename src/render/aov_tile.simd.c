#include "render/aov_tile.h"
#include "render/patch_lanes.h"

enum { CACHED_FACETS = 128 };

// What is interpolated. The last two have a ClipPoint's x, y and w, and then u or v.
enum { PLACE, NORMAL, NOW, EARLIER, VALUES };

// A triangle, set up for one tile.
typedef struct {
    int primitive;
    int32_t item; // from 1
    // Linear in the pixel's (x, y, 1). The weights of corners 1 and 2 are the first two divided by
    // the last.
    Float3 weight_1, weight_2, total;
    Float4 start[VALUES], sides[2][VALUES];
    Float4 facing; // its own normal, on the viewer's side
    Float4 centre; // of a plane that fades out
    float radius_squared;
} Facet;

// Where each pass's values start among a pixel's. The mask's is its item.
enum { CHANNELS = 9 };
static const int FIRST_CHANNEL[PASS_COUNT] = {0, 1, 4, 5, 7};

// The bits of each channel, for one row of patches.
typedef struct {
    int32_t channels[CHANNELS][PATCH_HEIGHT * TILE_WIDTH];
} Strip;

static void corner_values(const AovContext *aov, const Part *part, int vertex,
                          Float4 values[VALUES]) {
    const float *varyings = part_varyings(part, vertex);
    ClipPoint now = aov->raster->clip[part->vertices.begin + vertex];
    ClipPoint earlier = aov->earlier ? aov->earlier[part->vertices.begin + vertex] : now;
    Float2 uv = part->item->mesh->uvs[vertex];
    values[PLACE] = float4_from(*(const Float3 *)(varyings + VARYING_POSITION));
    values[NORMAL] = float4_from(*(const Float3 *)(varyings + VARYING_NORMAL));
    values[NOW] = (Float4){now.x, now.y, now.w, uv.u};
    values[EARLIER] = (Float4){earlier.x, earlier.y, earlier.w, 1 - uv.v};
}

// Where the rasterizer put it, so that a pixel which it gave the triangle is inside that.
static Vec3 corner_in_tile(const Raster *raster, const Tile *tile, int vertex) {
    ClipPoint clip = raster->clip[vertex];
    ScreenPoint screen = raster->screen[vertex];
    Vec3 point = screen.inv_depth > 0
                     ? vec3_scale((Vec3){screen.x, screen.y, SUBPIXELS}, (double)clip.w / SUBPIXELS)
                     : (Vec3){clip.x, clip.y, clip.w};
    return vec3_mul_add(point, (Vec3){tile->left + 0.5, tile->top + 0.5, 0}, -point.z);
}

static void set_up(Facet *facet, const AovContext *aov, const Tile *tile, int primitive) {
    const Geometry *geometry = aov->raster->geometry;
    const Part *part = geometry_part_of(geometry, primitive);
    const DrawItem *item = part->item;
    const int32_t *corner = item->mesh->triangles[primitive - part->primitives.begin].corner;
    Vec3 point[3];
    for (int i = 0; i < 3; i++) {
        point[i] = corner_in_tile(aov->raster, tile, part->vertices.begin + corner[i]);
        corner_values(aov, part, corner[i], i == 0 ? facet->start : facet->sides[i - 1]);
    }
    for (int i = 0; i < 2 * VALUES; i++)
        facet->sides[i / VALUES][i % VALUES] -= facet->start[i % VALUES];
    Vec3 side_1 = vec3_sub(point[1], point[0]);
    Vec3 side_2 = vec3_sub(point[2], point[0]);
    facet->weight_1 = float3_from(vec3_cross(side_2, point[0]));
    facet->weight_2 = float3_from(vec3_cross(point[0], side_1));
    facet->total = float3_from(vec3_cross(side_1, side_2));
    Float4 front = float4_from(float3_from(
        vec3_unit(vec3_cross(vec3_of(facet->sides[0][PLACE]), vec3_of(facet->sides[1][PLACE])))));
    float side = float4_dot(front, facet->start[PLACE]) > 0 ? -1 : 1;
    facet->facing = front * side;
    facet->start[NORMAL] *= side;
    facet->sides[0][NORMAL] *= side;
    facet->sides[1][NORMAL] *= side;
    facet->primitive = primitive;
    facet->item = (int32_t)(part - geometry->parts + 1);
    facet->centre = float4_from(float3_from(vec3_sub(item->placement.frame.origin, aov->eye)));
    facet->radius_squared =
        item->fade_radius > 0 ? item->fade_radius * item->fade_radius : INFINITY;
}

typedef struct {
    const Facet *facet;
    Floats first, second; // weights of corners 1 and 2
} Spot;

LANES_INLINE Floats value_at(Spot spot, int value, int member) {
    return spot.facet->start[value][member] + spot.first * spot.facet->sides[0][value][member] +
           spot.second * spot.facet->sides[1][value][member];
}

LANES_INLINE Floats3 vector_at(Spot spot, int value) {
    return (Floats3){value_at(spot, value, 0), value_at(spot, value, 1), value_at(spot, value, 2)};
}

// Sets the channels of those pixels that the facet has.
LANES_INLINE void survey_facet(const Facet *facet, Floats3 pixel, Mask own,
                               Floats channels[CHANNELS]) {
    Floats scale = 1.0F / dot3(pixel, splat3(facet->total));
    Spot spot = {facet, clamped(dot3(pixel, splat3(facet->weight_1)) * scale, 0, 1),
                 clamped(dot3(pixel, splat3(facet->weight_2)) * scale, 0, 1)};
    Floats3 place = vector_at(spot, PLACE);
    Floats3 offset = sub3(place, splat3(float3_of(facet->centre)));
    own &= less(dot3(offset, offset), splat(facet->radius_squared));
    // Near an outline, a smooth normal may turn away from the viewer.
    Floats3 normal = vector_at(spot, NORMAL);
    normal = choose3(less(dot3(normal, place), splat(0)), unit3(normal),
                     splat3(float3_of(facet->facing)));
    Floats3 now = vector_at(spot, NOW);
    Floats3 earlier = vector_at(spot, EARLIER);
    Floats3 flow = choose3(positive(earlier.z),
                           sub3(scale3(earlier, 1.0F / earlier.z), scale3(now, 1.0F / now.z)),
                           splat3((Float3){NAN, NAN, NAN}));
    const Floats values[CHANNELS] = {now.z,
                                     normal.x,
                                     normal.y,
                                     normal.z,
                                     from_bits(splat_int(facet->item)),
                                     value_at(spot, NOW, 3),
                                     value_at(spot, EARLIER, 3),
                                     flow.x,
                                     flow.y};
#pragma GCC unroll 9
    for (int i = 0; i < CHANNELS; i++)
        channels[i] = choose(own, values[i], channels[i]);
}

LANES_INLINE void survey_patch(const AovContext *aov, const Tile *tile, Facet *facets, int x, int y,
                               Strip *strip) {
    const int32_t *primitives = tile->primitive + patch_at(x, y) * LANES;
    Floats3 pixel = {to_floats(lane_columns() + x), to_floats(lane_rows() + y), splat(1)};
    Floats channels[CHANNELS] = {0};
    for (unsigned left = mask_bits(less_ints(splat_int(NO_PRIMITIVE), load_ints(primitives)));
         left;) {
        int primitive = primitives[__builtin_ctz(left)];
        Facet *facet = &facets[(uint32_t)primitive * 2654435769U >> 25];
        if (facet->primitive != primitive)
            set_up(facet, aov, tile, primitive);
        Mask own = equal_ints(load_ints(primitives), splat_int(primitive));
        survey_facet(facet, pixel, own, channels);
        left &= ~mask_bits(own);
    }
#pragma GCC unroll 9
    for (int i = 0; i < CHANNELS; i++)
        store_patch(strip->channels[i], x, 0, bits_of(channels[i]));
}

LANES_INLINE void write_row(const Passes *passes, PassKind kind, const Strip *strip, int row,
                            size_t first_pixel, int width) {
    char *pixels = passes->pixels[kind].data;
    const int32_t(*channels)[PATCH_HEIGHT * TILE_WIDTH] = strip->channels + FIRST_CHANNEL[kind];
    uint8_t bytes[TILE_WIDTH];
    int32_t words[3 * TILE_WIDTH];
    for (int x = 0; x < TILE_WIDTH && pixels; x++) {
        bytes[x] = (uint8_t)channels[0][row * TILE_WIDTH + x];
        for (int k = 0; k < PASS_FLOATS[kind]; k++)
            words[x * PASS_FLOATS[kind] + k] = channels[k][row * TILE_WIDTH + x];
    }
    if (pixels)
        memcpy(pixels + first_pixel * pass_pixel_bytes(kind),
               kind == PASS_MASK ? (void *)bytes : words, (size_t)width * pass_pixel_bytes(kind));
}

void KERNEL(aov_tile)(const AovContext *aov, const Tile *tile) {
    Facet facets[CACHED_FACETS];
    for (int i = 0; i < CACHED_FACETS; i++)
        facets[i].primitive = NO_PRIMITIVE;
    for (int y = 0; y < tile->height; y += PATCH_HEIGHT) {
        Strip strip;
        for (int x = 0; x < TILE_WIDTH; x += PATCH_WIDTH)
            survey_patch(aov, tile, facets, x, y, &strip);
        for (int row = 0; row < PATCH_HEIGHT && y + row < tile->height; row++) {
            int first_pixel = (tile->top + y + row) * aov->passes.width + tile->left;
#pragma GCC unroll 5
            for (PassKind kind = 0; kind < PASS_COUNT; kind++)
                write_row(&aov->passes, kind, &strip, row, (size_t)first_pixel, tile->width);
        }
    }
}
