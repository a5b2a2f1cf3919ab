// Turns a tile's samples into fragments, has them shaded, and sums their light by pixel.
#include "render/patch_lanes.h"
#include "render/shading.h"

enum { CACHED_INTERPOLANTS = 256 };

// A primitive, set up for interpolation within one tile.
typedef struct {
    int primitive;
    const Part *part;
    const float *corner[3]; // each corner's varyings
    ScreenWeights screen;
} Interpolant;

// The fragments that one primitive has in one patch.
typedef struct {
    Mask pixels;
    int patch;
} Span;

typedef struct {
    const ShadeContext *shading;
    TileColor *light;
    FragmentQueue queue;
    Span spans[QUEUE_LENGTH];
    int span_count;
    Interpolant interpolants[CACHED_INTERPOLANTS];
} TileShader;

static void set_up(Interpolant *interpolant, const Raster *raster, const Tile *tile,
                   int primitive) {
    const Part *part = geometry_part_of(raster->geometry, primitive);
    interpolant->primitive = primitive;
    interpolant->part = part;
    interpolant->screen.side = 1;
    if (part->lines)
        return;
    const int32_t *corner = part->item->mesh->triangles[primitive - part->primitives.begin].corner;
    for (int i = 0; i < 3; i++)
        interpolant->corner[i] = part_varyings(part, corner[i]);
    interpolant->screen = raster_weights(raster, part, corner, tile);
}

static void flush(TileShader *tile_shader) {
    FragmentQueue *queue = &tile_shader->queue;
    if (queue->count == 0)
        return;
    KERNEL(shade_fragments)(tile_shader->shading, queue);
    int next = 0;
    for (int i = 0; i < tile_shader->span_count; i++) {
        Span span = tile_shader->spans[i];
        unsigned bits = mask_bits(span.pixels);
        float *sums = tile_shader->light->sums + span.patch * RGBA * LANES;
        for (int channel = 0; channel < RGBA; channel++, sums += LANES)
            store(sums, load(sums) +
                            only(span.pixels, unpack(load(queue->colors[channel] + next), bits)));
        next += count_bits(bits);
    }
    queue->count = tile_shader->span_count = 0;
}

// The barycentric weights of corners 1 and 2, or their change from one pixel to the next.
typedef struct {
    Floats first, second;
} Weights;

LANES_INLINE Floats change(const Interpolant *interpolant, int varying, Weights weights) {
    float start = interpolant->corner[0][varying];
    return weights.first * (interpolant->corner[1][varying] - start) +
           weights.second * (interpolant->corner[2][varying] - start);
}

LANES_INLINE Floats interpolate(const Interpolant *interpolant, int varying, Weights weights) {
    return interpolant->corner[0][varying] + change(interpolant, varying, weights);
}

LANES_INLINE Floats squared_normal_step(const Interpolant *interpolant, Weights step) {
    Floats3 turn = {change(interpolant, VARYING_NORMAL, step),
                    change(interpolant, VARYING_NORMAL + 1, step),
                    change(interpolant, VARYING_NORMAL + 2, step)};
    return dot3(turn, turn);
}

LANES_INLINE void put(float *end, int row, Floats values, Packing packing) {
    store(end + row * QUEUE_PITCH, pack(values, packing));
}

LANES_INLINE void put_vector(float *end, const Interpolant *interpolant, int varying,
                             Weights weights, float sign, Packing packing) {
    for (int i = varying; i < varying + 3; i++)
        put(end, i, interpolate(interpolant, i, weights) * sign, packing);
}

LANES_INLINE void put_ambient(float *end, const Interpolant *interpolant, Weights weights,
                              Packing packing) {
    const DrawItem *item = interpolant->part->item;
    int seen = interpolant->screen.side > 0 ? 0 : VARYING_AMBIENT_BEHIND - VARYING_AMBIENT;
    bool is_cloth = shader_has(item->material.shader, TAKES_TRANSLUCENCY);
    store(end + FRAGMENT_SIDE * QUEUE_PITCH, splat(interpolant->screen.side));
    for (int k = 0; item->ambient && k < 4; k++)
        put(end, VARYING_AMBIENT + k, interpolate(interpolant, VARYING_AMBIENT + seen + k, weights),
            packing);
    for (int k = 0; is_cloth && k < 3; k++)
        put(end, VARYING_AMBIENT_BEHIND + k,
            interpolate(interpolant, VARYING_AMBIENT_BEHIND - seen + k, weights), packing);
}

// Centroid interpolation. `place` is the sum of (x, y, 1) over the covered samples. Their centroid
// is always inside the triangle, whereas the pixel's centre may be far outside a thin one.
LANES_INLINE void put_varyings(float *end, const Interpolant *interpolant, Floats3 place,
                               Packing packing) {
    Floats scale = 1.0F / dot3(place, splat3(interpolant->screen.total));
    Weights weights = {clamped(dot3(place, splat3(interpolant->screen.first)) * scale, 0, 1),
                       clamped(dot3(place, splat3(interpolant->screen.second)) * scale, 0, 1)};
    const DrawItem *item = interpolant->part->item;
    Shader shader = item->material.shader;
    bool reflects = shader_has(shader, NEEDS_ENVIRONMENT);
    if (reflects || shader_has(shader, NEEDS_LIGHTS) || item->fade_radius > 0)
        put_vector(end, interpolant, VARYING_POSITION, weights, 1, packing);
    if (!shader_has(shader, IGNORES_NORMAL))
        put_vector(end, interpolant, VARYING_NORMAL, weights, interpolant->screen.side, packing);
    int varying_count = interpolant->part->varying_count;
    if (varying_count > VARYING_AMBIENT)
        put_ambient(end, interpolant, weights, packing);
    if (!interpolant->part->reads_uvs && !reflects)
        return;
    for (int i = 0; i < 2 && varying_count > VARYING_UV; i++)
        put(end, VARYING_UV + i, interpolate(interpolant, VARYING_UV + i, weights), packing);
    if (shader_has(shader, TAKES_CAVITY))
        put(end, VARYING_CAVITY,
            interpolate(interpolant, VARYING_CAVITY, weights) * interpolant->screen.side, packing);
    if (shader_has(shader, NEEDS_HEIGHTS) || item->material.normal_map)
        put_vector(end, interpolant, VARYING_TANGENT, weights, 1, packing);
    if (material_needs_tangents(&item->material))
        put_vector(end, interpolant, VARYING_BITANGENT, weights, 1, packing);
    scale *= place.z;
    Weights step_x = {
        (interpolant->screen.first.x - weights.first * interpolant->screen.total.x) * scale,
        (interpolant->screen.second.x - weights.second * interpolant->screen.total.x) * scale};
    Weights step_y = {
        (interpolant->screen.first.y - weights.first * interpolant->screen.total.y) * scale,
        (interpolant->screen.second.y - weights.second * interpolant->screen.total.y) * scale};
    if (reflects)
        put(end, FRAGMENT_NORMAL_STEP,
            maximum(squared_normal_step(interpolant, step_x),
                    squared_normal_step(interpolant, step_y)),
            packing);
    for (int i = 0; i < 2 && varying_count > VARYING_UV; i++) {
        put(end, FRAGMENT_UV_STEPS + i, change(interpolant, VARYING_UV + i, step_x), packing);
        put(end, FRAGMENT_UV_STEPS + 2 + i, change(interpolant, VARYING_UV + i, step_y), packing);
    }
}

LANES_INLINE void enqueue(TileShader *tile_shader, const Interpolant *interpolant, Span span,
                          Floats3 place, int samples) {
    FragmentQueue *queue = &tile_shader->queue;
    const DrawItem *item = interpolant->part->item;
    const Material *material =
        item->back && interpolant->screen.side < 0 ? item->back : &item->material;
    if (queue->material != material || queue->count > QUEUE_LENGTH - LANES) {
        flush(tile_shader);
        queue->item = item;
        queue->material = material;
    }
    unsigned bits = mask_bits(span.pixels);
    Packing packing = packing_for(bits);
    float *end = &queue->values[0][0] + queue->count;
    put(end, FRAGMENT_COVERAGE, place.z * (1.0F / (float)samples), packing);
    if (!interpolant->part->lines)
        put_varyings(end, interpolant, place, packing);
    queue->count += count_bits(bits);
    tile_shader->spans[tile_shader->span_count++] = span;
}

// Takes the patch's primitives one at a time, with all the samples that each has.
LANES_INLINE void enqueue_patch(TileShader *tile_shader, const Tile *tile, int x, int y,
                                int samples) {
    int patch = patch_at(x, y);
    const int32_t *primitives = tile->primitive + patch * samples * LANES;
    uint64_t left = 0;
    for (int i = 0; i < samples; i++)
        left |= (uint64_t)mask_bits(
                    less_ints(splat_int(NO_PRIMITIVE), load_ints(primitives + i * LANES)))
                << (i * LANES);
    while (left) {
        int primitive = primitives[__builtin_ctzll(left)];
        Floats3 place = splat3((Float3){0});
        for (int i = 0; i < samples; i++) {
            Mask covered = equal_ints(load_ints(primitives + i * LANES), splat_int(primitive));
            left &= ~((uint64_t)mask_bits(covered) << (i * LANES));
            SamplePosition at = sample_position(samples, i);
            place = choose3(
                covered, add3(place, splat3((Float3){(float)at.x / 8, (float)at.y / 8, 1})), place);
        }
        place.x += to_floats(lane_columns() + x) * place.z;
        place.y += to_floats(lane_rows() + y) * place.z;
        Interpolant *interpolant =
            &tile_shader->interpolants[(uint32_t)primitive * 2654435769U >> 24];
        if (interpolant->primitive != primitive)
            set_up(interpolant, tile_shader->shading->raster, tile, primitive);
        enqueue(tile_shader, interpolant, (Span){positive(place.z), patch}, place, samples);
    }
}

void KERNEL(shade_tile)(const ShadeContext *shading, const Tile *tile, TileColor *light) {
    TileShader tile_shader; // left uninitialised, as it is too large to clear for each tile
    tile_shader.shading = shading;
    tile_shader.light = light;
    tile_shader.queue.material = NULL;
    tile_shader.queue.count = tile_shader.span_count = 0;
    for (int i = 0; i < CACHED_INTERPOLANTS; i++)
        tile_shader.interpolants[i].primitive = NO_PRIMITIVE;
    memset(light, 0, sizeof *light);
    for (int y = 0; y < tile->height; y += PATCH_HEIGHT) {
        for (int x = 0; x < tile->width; x += PATCH_WIDTH) {
            if (shading->list->samples == 1)
                enqueue_patch(&tile_shader, tile, x, y, 1);
            else
                enqueue_patch(&tile_shader, tile, x, y, MAX_SAMPLES);
        }
    }
    flush(&tile_shader);
}
