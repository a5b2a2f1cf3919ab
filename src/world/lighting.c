#include "world/lighting.h"

#include "render/ambient.h"
#include "render/environment.h"
#include "world/materials.h"

_Static_assert(SCENE_MAX_LIGHTS + MAX_ENVIRONMENT_LIGHTS <= MAX_LIGHTS,
               "a scene may ask for more lights than can be drawn");

static const double SKY_RADIANCE = 0.4; // of a white `sky`, beside the default lights
static const double HORIZON = 0.2;      // the sine within which the sky blends into the ground

static void set_sky(DrawList *list) {
    for (int i = 0; i < SKY_DIRECTIONS; i++) {
        double height = clamp(0.5 + 0.5 * ambient_direction(i).y / HORIZON, 0, 1);
        list->sky_radiance[i] = float3_from(vec3_scale(
            vec3_mix(vec3_from(list->ground), vec3_from(list->sky), height), SKY_RADIANCE));
    }
}

static void add_environment(DrawList *list, Light *lights, bool shadows) {
    EnvironmentLight found = environment_light(list->environment);
    memcpy(list->sky_radiance, found.sky_radiance, sizeof found.sky_radiance);
    list->environment_limit = found.limit;
    for (int i = 0; i < found.light_count; i++) {
        lights[list->light_count] = found.lights[i];
        lights[list->light_count++].casts_shadows = shadows;
    }
}

bool lighting_build(World *world, Assets *assets) {
    const Scene *scene = &world->scene;
    const SceneRender *render = &scene->render;
    DrawList *list = &world->draw_list;
    const SceneLight *from = scene->lights.items;
    Light *lights = ARENA_NEW(&world->arena, Light, scene->lights.count + MAX_ENVIRONMENT_LIGHTS);
    for (int i = 0; lights && i < scene->lights.count; i++)
        lights[list->light_count++] =
            (Light){is_given(from[i].direction),        from[i].position,
                    vec3_unit(from[i].direction),       float3_from(from[i].intensity),
                    render->shadows && from[i].shadows, from[i].size};
    list->lights = lights;
    list->sky = materials_decode_color(render->sky, render->srgb);
    list->ground = materials_decode_color(render->ground, render->srgb);
    list->exposure = (float)maths_pow(2, render->exposure);
    list->tone_curve = render->tone_curve == SWITCH_ON;
    list->occlusion = render->occlusion == SWITCH_ON;
    set_sky(list);
    bool is_light = scene_is_lit_by_environment(scene);
    bool needs_environment = is_light || list->backdrop == BACKDROP_ENVIRONMENT;
    for (int i = 0; i < list->item_count; i++)
        needs_environment |= shader_has(list->items[i].material.shader, NEEDS_ENVIRONMENT);
    if (needs_environment)
        list->environment = assets_environment(assets, render->environment, is_light, "");
    if (is_light && lights && list->environment)
        add_environment(list, lights, render->shadows);
    return !world->arena.failed;
}
