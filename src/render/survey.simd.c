#include "render/survey.h"
#include "render/patch_lanes.h"

enum { CACHED_FACETS = 128 };

// What is interpolated. The last two have a ClipPoint's x, y and w, and then u or v.
enum { PLACE, NORMAL, NOW, EARLIER, VALUES };

// A triangle, set up for one tile.
typedef struct {
    int primitive;
    uint8_t item; // from 1
    // Linear in the pixel's (x, y, 1). The weights of corners 1 and 2 are the first two members
    // divided by the third.
    Quad weights[3];
    Quad start[VALUES], sides[2][VALUES];
    Quad facing; // its own normal, on the viewer's side
    Quad centre; // of a plane that fades out
    float radius_squared;
} Facet;

// One row of a tile, for each pass.
typedef struct {
    float floats[PASS_COUNT][3 * TILE_WIDTH + 1];
    uint8_t mask[TILE_WIDTH];
} Strip;

static void corner_values(const Survey *survey, const Part *part, int vertex, Quad values[VALUES]) {
    const float *varyings = part_varyings(part, vertex);
    ClipPoint now = survey->raster->clip[part->vertices.begin + vertex];
    ClipPoint earlier = survey->earlier ? survey->earlier[part->vertices.begin + vertex] : now;
    Float2 uv = part->item->mesh->uvs[vertex];
    values[PLACE] = quad_from(*(const Float3 *)(varyings + VARYING_POSITION));
    values[NORMAL] = quad_from(*(const Float3 *)(varyings + VARYING_NORMAL));
    values[NOW] = (Quad){now.x, now.y, now.w, uv.u};
    values[EARLIER] = (Quad){earlier.x, earlier.y, earlier.w, 1 - uv.v};
}

// Where the rasterizer put it, so that a pixel which it gave the triangle is inside that.
static Vec3 corner_in_tile(const Raster *raster, const Tile *tile, int vertex) {
    ClipPoint clip = raster->clip[vertex];
    ScreenPoint screen = raster->screen[vertex];
    Vec3 point = screen.closeness > 0
                     ? vec3_scale((Vec3){screen.x, screen.y, SUBPIXELS}, (double)clip.w / SUBPIXELS)
                     : (Vec3){clip.x, clip.y, clip.w};
    return vec3_along(point, (Vec3){tile->left + 0.5, tile->top + 0.5, 0}, -point.z);
}

static void set_up(Facet *facet, const Survey *survey, const Tile *tile, int primitive) {
    const Geometry *geometry = survey->raster->geometry;
    const Part *part = geometry_part_of(geometry, primitive);
    const DrawItem *item = part->item;
    const int32_t *corner = item->mesh->triangles[primitive - part->primitives.begin].corner;
    Vec3 point[3];
    for (int i = 0; i < 3; i++) {
        point[i] = corner_in_tile(survey->raster, tile, part->vertices.begin + corner[i]);
        corner_values(survey, part, corner[i], i == 0 ? facet->start : facet->sides[i - 1]);
    }
    for (int i = 0; i < 2 * VALUES; i++)
        facet->sides[i / VALUES][i % VALUES] -= facet->start[i % VALUES];
    Vec3 side_1 = vec3_sub(point[1], point[0]);
    Vec3 side_2 = vec3_sub(point[2], point[0]);
    Float3 first = float3_from(vec3_cross(side_2, point[0]));
    Float3 second = float3_from(vec3_cross(point[0], side_1));
    Float3 total = float3_from(vec3_cross(side_1, side_2));
    facet->weights[0] = (Quad){first.x, second.x, total.x};
    facet->weights[1] = (Quad){first.y, second.y, total.y};
    facet->weights[2] = (Quad){first.z, second.z, total.z};
    Quad front = quad_from(float3_from(
        vec3_unit(vec3_cross(vec3_of(facet->sides[0][PLACE]), vec3_of(facet->sides[1][PLACE])))));
    float side = quad_dot(front, facet->start[PLACE]) > 0 ? -1 : 1;
    facet->facing = front * side;
    facet->start[NORMAL] *= side;
    facet->sides[0][NORMAL] *= side;
    facet->sides[1][NORMAL] *= side;
    facet->primitive = primitive;
    facet->item = (uint8_t)(part - geometry->parts + 1);
    facet->centre = quad_from(float3_from(vec3_sub(item->placement.origin, survey->eye)));
    facet->radius_squared = item->fade_radius * item->fade_radius;
}

static inline float share(float weight) { return weight > 0 ? (weight < 1 ? weight : 1) : 0; }

static inline void survey_pixel(const Facet *facet, int x, int y, Strip *strip) {
    Quad weights =
        facet->weights[0] * (float)x + (facet->weights[1] * (float)y + facet->weights[2]);
    weights /= weights[2];
    Quad at[VALUES];
#pragma GCC unroll 4
    for (int i = 0; i < VALUES; i++)
        at[i] = facet->start[i] + facet->sides[0][i] * share(weights[0]) +
                facet->sides[1][i] * share(weights[1]);
    if (facet->radius_squared > 0 &&
        quad_dot(at[PLACE] - facet->centre, at[PLACE] - facet->centre) > facet->radius_squared)
        return;
    // Near an outline, a smooth normal may turn away from the viewer.
    Quad normal = quad_dot(at[NORMAL], at[PLACE]) < 0
                      ? at[NORMAL] / sqrtf(quad_dot(at[NORMAL], at[NORMAL]))
                      : facet->facing;
    Quad both = (Quad){at[EARLIER][0], at[EARLIER][1], at[NOW][0], at[NOW][1]} /
                (Quad){at[EARLIER][2], at[EARLIER][2], at[NOW][2], at[NOW][2]};
    strip->mask[x] = facet->item;
    strip->floats[PASS_DEPTH][x] = at[NOW][2];
    memcpy(&strip->floats[PASS_NORMAL][3 * x], &normal, sizeof normal);
    for (int i = 0; i < 2; i++) {
        strip->floats[PASS_UV][2 * x + i] = at[NOW + i][3];
        strip->floats[PASS_FLOW][2 * x + i] = at[EARLIER][2] > 0 ? both[i] - both[2 + i] : NAN;
    }
}

static void write_strip(const Passes *passes, const Tile *tile, int y, const Strip *strip) {
    for (PassKind kind = 0; kind < PASS_COUNT; kind++) {
        size_t size = pass_pixel_bytes(kind);
        if (passes->pixels[kind].data)
            memcpy(passes->pixels[kind].data +
                       (size_t)((tile->top + y) * passes->width + tile->left) * size,
                   kind == PASS_MASK ? (const void *)strip->mask : strip->floats[kind],
                   (size_t)tile->width * size);
    }
}

void KERNEL(survey_tile)(const Survey *survey, const Tile *tile) {
    int32_t primitives[TILE_PIXELS];
    for (int y = 0; y < TILE_HEIGHT; y += PATCH_HEIGHT) {
        for (int x = 0; x < TILE_WIDTH; x += PATCH_WIDTH)
            store_patch(primitives, x, y, load_ints(tile->primitive + patch_at(x, y) * LANES));
    }
    Facet facets[CACHED_FACETS];
    for (int i = 0; i < CACHED_FACETS; i++)
        facets[i].primitive = NO_PRIMITIVE;
    for (int y = 0; y < tile->height; y++) {
        Strip strip = {0};
        for (int x = 0; x < tile->width; x++) {
            int primitive = primitives[y * TILE_WIDTH + x];
            if (primitive == NO_PRIMITIVE)
                continue;
            Facet *facet = &facets[(uint32_t)primitive * 2654435769U >> 25];
            if (facet->primitive != primitive)
                set_up(facet, survey, tile, primitive);
            survey_pixel(facet, x, y, &strip);
        }
        write_strip(&survey->passes, tile, y, &strip);
    }
}
