#include "world/materials.h"

static void load_material(const SceneMaterial *material, const char *owner, Assets *assets) {
    char key[256];
    snprintf(key, sizeof key, "%s.material.texture", owner);
    if (material->texture)
        assets_texture(assets, material->texture, WHITE, key);
    snprintf(key, sizeof key, "%s.material.back_texture", owner);
    if (material->back_texture)
        assets_texture(assets, material->back_texture, WHITE, key);
    snprintf(key, sizeof key, "%s.material.height_map", owner);
    if (material->height_map)
        assets_height_map(assets, material->height_map, key);
}

void materials_load_assets(const Scene *scene, Assets *assets) {
    for (int i = 0; i < scene->cloth.count; i++)
        load_material(&scene_cloth(scene, i)->material, scene_cloth_path(scene, i).text, assets);
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
        for (int i = 0; i < scene->colliders[shape].count; i++)
            load_material(&scene_collider(scene, shape, i)->material,
                          scene_collider_path(scene, shape, i).text, assets);
    }
    if (scene->render.environment)
        assets_environment(assets, scene->render.environment, "render.environment");
}

Float3 materials_decode_color(Vec3 color, bool srgb) {
    return float3_from(
        srgb ? (Vec3){srgb_decode(color.x), srgb_decode(color.y), srgb_decode(color.z)} : color);
}

static Material make_material(const SceneMaterial *from, const char *default_shader, bool has_lines,
                              Assets *assets) {
    Shader shader = shader_named(from->shader ? from->shader : default_shader);
    if (shader_has(shader, DRAWS_LINES) && !has_lines)
        shader = SHADER_PHONG;
    bool textured = shader_has(shader, from->texture ? TAKES_TEXTURE : NEEDS_TEXTURE);
    Float3 color = materials_decode_color(from->color, assets->srgb);
    const Texture *texture = textured ? assets_texture(assets, from->texture, WHITE, "") : NULL;
    // An image with transparency is a print on the material's colour, which then does not tint it.
    if (texture && texture->is_composited) {
        texture = assets_texture(assets, from->texture, color, "");
        color = WHITE;
    }
    return (Material){
        .shader = shader,
        .color = color,
        .ambient = (float)from->ambient,
        .diffuse = (float)from->diffuse,
        .specular = (float)from->specular,
        .shininess = (float)from->shininess,
        .sheen = (float)from->sheen,
        .translucency = (float)from->translucency,
        .texture = texture,
        .height_map = shader_has(shader, NEEDS_HEIGHTS)
                          ? assets_height_map(assets, from->height_map, "")
                          : NULL,
        .height_scale = (float)from->height_scale,
        .normal_scale = (float)from->normal_scale,
        .uv_scale = {(float)from->uv_scale[0], (float)from->uv_scale[1]},
    };
}

// NULL if the back is like the front.
static Material *make_back(const SceneMaterial *front, const char *default_shader, Assets *assets) {
    if (!is_given(front->back_color))
        return NULL;
    SceneMaterial from = *front;
    from.color = front->back_color;
    from.texture = front->back_texture;
    Material *back = ARENA_NEW(assets->arena, Material, 1);
    if (back) {
        *back = make_material(&from, default_shader, true, assets);
        back->mirrors_texture = front->back_texture != NULL;
    }
    return back;
}

void materials_make_cloth(DrawItem *item, const SceneMaterial *from, const char *default_shader,
                          bool inside_out, Assets *assets) {
    Material *back = make_back(from, default_shader, assets);
    item->material = make_material(from, default_shader, true, assets);
    item->back = back;
    if (back && inside_out && !shader_has(item->material.shader, DRAWS_LINES)) {
        Material front = item->material;
        item->material = *back;
        *back = front;
    }
}

Material materials_make_solid(const SceneMaterial *from, const char *default_shader,
                              Assets *assets) {
    return make_material(from, default_shader, false, assets);
}
