// The fragment stage. Each shader gives the colours of one vector of fragments.
#include "render/paint.h"
#include "render/texture_lanes.h"

typedef struct {
    const Painting *painting;
    const Material *material;
    const float *values; // of the first fragment, in rows of QUEUE_PITCH
} Fragments;

LANES_INLINE Floats value(const Fragments *in, int row) {
    return load(in->values + row * QUEUE_PITCH);
}

LANES_INLINE Floats3 value3(const Fragments *in, int row) {
    return (Floats3){value(in, row), value(in, row + 1), value(in, row + 2)};
}

// Unit, and on the viewer's side.
LANES_INLINE Floats3 surface_normal(const Fragments *in) {
    return unit3(value3(in, VARYING_NORMAL));
}

LANES_INLINE Floats3 toward_eye(const Fragments *in) {
    return unit3(scale3(value3(in, VARYING_POSITION), splat(-1)));
}

LANES_INLINE Floats3 look_up(const Fragments *in, const Texture *texture, TexelFormat format) {
    Floats footprint = splat(0);
    for (int row = FRAGMENT_UV_STEPS; row < FRAGMENT_UV_STEPS + 4; row += 2) {
        Floats across = value(in, row) * (float)texture->levels[0].width;
        Floats down = value(in, row + 1) * (float)texture->levels[0].height;
        footprint = maximum(across * across + down * down, footprint);
    }
    return trilinear(texture, format, true, splat_int(0), wrapped(value(in, VARYING_UV)),
                     wrapped(value(in, VARYING_UV + 1)), footprint);
}

static Floats3 shade_texture(const Fragments *in) {
    return look_up(in, in->material->texture, TEXELS_COLOR);
}

LANES_INLINE Floats3 surface_color(const Fragments *in) {
    Floats3 color = splat3(in->material->color);
    return in->material->texture ? mul3(color, shade_texture(in)) : color;
}

// What one light sends to the fragments.
typedef struct {
    Floats3 toward; // unit
    Floats3 strength;
} Beam;

LANES_INLINE Beam beam_from(const Fragments *in, int index) {
    const DrawList *list = in->painting->list;
    const Light *light = &list->lights[index];
    if (light->directional)
        return (Beam){splat3(float3_from(vec3_scale(light->direction, -1))),
                      splat3(light->intensity)};
    Floats3 offset = sub3(splat3(float3_from(vec3_sub(light->position, list->camera.position))),
                          value3(in, VARYING_POSITION));
    Floats nearness = 1.0F / length_from(dot3(offset, offset));
    return (Beam){scale3(offset, nearness), scale3(splat3(light->intensity), nearness * nearness)};
}

LANES_INLINE Floats3 blinn_phong(const Fragments *in, Floats3 normal, float ambient,
                                 float specular) {
    const Material *material = in->material;
    Floats3 scattered = splat3((Float3){ambient, ambient, ambient});
    Floats3 highlight = splat3((Float3){0});
    Floats3 eye = specular > 0 ? toward_eye(in) : highlight;
    for (int i = 0; i < in->painting->list->light_count; i++) {
        Beam beam = beam_from(in, i);
        Floats facing = maximum(dot3(normal, beam.toward), splat(0));
        scattered = along3(scattered, beam.strength, material->diffuse * facing);
        if (specular > 0 && any(positive(facing))) {
            Floats3 half = add3(beam.toward, eye);
            Floats glint =
                power(dot3(normal, half) / length_from(dot3(half, half)), material->shininess);
            highlight = along3(highlight, beam.strength, only(positive(facing), specular * glint));
        }
    }
    return add3(mul3(surface_color(in), scattered), highlight);
}

static Floats3 shade_flat(const Fragments *in) { return splat3(in->material->color); }

static Floats3 shade_normal(const Fragments *in) {
    Floats3 color = along3(splat3((Float3){0.5F, 0.5F, 0.5F}), surface_normal(in), splat(0.5F));
    if (!in->painting->list->srgb)
        return color;
    return (Floats3){from_srgb(color.x), from_srgb(color.y),
                     from_srgb(color.z)}; // to come out as it is
}

static Floats3 shade_diffuse(const Fragments *in) {
    return blinn_phong(in, surface_normal(in), 0, 0);
}

static Floats3 shade_phong(const Fragments *in) {
    return blinn_phong(in, surface_normal(in), in->material->ambient, in->material->specular);
}

static Floats3 shade_bump(const Fragments *in) {
    const Material *material = in->material;
    Floats3 slope = look_up(in, material->height_map->slopes, TEXELS_SLOPE);
    float scale = -material->height_map->steepest * material->height_scale * material->normal_scale;
    Floats3 normal =
        along3(surface_normal(in), unit3(value3(in, VARYING_TANGENT)), slope.x * scale);
    normal = along3(normal, unit3(value3(in, VARYING_BITANGENT)), slope.y * scale);
    return blinn_phong(in, unit3(normal), material->ambient, material->specular);
}

static Floats3 shade_mirror(const Fragments *in) {
    Floats3 normal = surface_normal(in);
    Floats3 eye = toward_eye(in);
    Floats3 reflected = sub3(scale3(normal, 2.0F * dot3(normal, eye)), eye);
    // A reflection turns twice as fast as its mirror.
    return sample_cube(in->painting->list->environment, reflected, 4.0F * value(in, FRAGMENT_TURN));
}

// Falls smoothly from 1, well inside the item's fade radius, to 0 at it.
LANES_INLINE Floats opacity(const Fragments *in, const DrawItem *item) {
    Vec3 origin = vec3_sub(item->placement.origin, in->painting->list->camera.position);
    Floats3 offset = sub3(value3(in, VARYING_POSITION), splat3(float3_from(origin)));
    Floats t =
        clamped(1.25F - square_root(dot3(offset, offset)) * (1.25F / item->fade_radius), 0, 1);
    return t * t * (3.0F - 2.0F * t);
}

// Rounds to a multiple of 2⁻¹⁷. Sums of those are exact, so the order of fragments, which differs
// with the vector's width, cannot change a pixel.
LANES_INLINE Floats exactly_summable(Floats a) { return (a + 64.0F) - 64.0F; }

void KERNEL(paint_shade)(const Painting *painting, FragmentQueue *queue) {
#define SHADER_FUNCTION(constant, name, function, needs) function,
    static Floats3 (*const shaders[])(const Fragments *) = {SHADER_TABLE(SHADER_FUNCTION)};
    for (int i = 0; i < queue->count; i += LANES) {
        Fragments in = {painting, queue->material, &queue->values[0][0] + i};
        Floats3 color = shaders[queue->material->shader](&in);
        Floats share = value(&in, FRAGMENT_COVERAGE);
        if (queue->item->fade_radius > 0)
            share *= opacity(&in, queue->item);
        store(queue->colors[0] + i, exactly_summable(clamped(color.x, 0, 1) * share));
        store(queue->colors[1] + i, exactly_summable(clamped(color.y, 0, 1) * share));
        store(queue->colors[2] + i, exactly_summable(clamped(color.z, 0, 1) * share));
        store(queue->colors[3] + i, exactly_summable(share));
    }
}
