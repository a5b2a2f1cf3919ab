#include "world/materials.h"

PolygonMaterials materials_of_file(const SceneMaterial *material, const MeshFile *file) {
    return file && !is_given(material->color)
               ? (PolygonMaterials){file->model.polygon_materials, file->model.material_count}
               : (PolygonMaterials){0};
}

static void load_own_textures(const SceneMaterial *material, const MeshFile *file, Assets *assets) {
    PolygonMaterials own = materials_of_file(material, file);
    for (int i = 0; own.of_polygon && i < file->model.polygons.count; i++) {
        int index = own.of_polygon[i];
        if (index < own.count && (i == 0 || index != own.of_polygon[i - 1]) &&
            file->model.materials[index].image)
            assets_model_texture(assets, file->model.materials[index].image);
    }
}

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

void materials_load_assets(const World *world, Assets *assets) {
    const Scene *scene = &world->scene;
    for (int i = 0; i < scene->cloth.count; i++) {
        const SceneCloth *cloth = scene_cloth(scene, i);
        load_material(&cloth->material, scene_cloth_path(scene, i).text, assets);
        for (int k = 0; k < cloth->styles.count; k++) {
            ShortString path = scene_cloth_path(scene, i);
            STRING_APPEND(path, ".styles.%d", k);
            if (scene_style(cloth, k)->material)
                load_material(scene_style(cloth, k)->material, path.text, assets);
        }
    }
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
        for (int i = 0; i < scene->colliders[shape].count; i++)
            load_material(&scene_collider(scene, shape, i)->material,
                          scene_collider_path(scene, shape, i).text, assets);
    }
    for (int i = 0; i < scene->cloth.count; i++)
        load_own_textures(&scene_cloth(scene, i)->material, world->cloth_sources[i].file, assets);
    for (const ColliderSource *source = world->collider_sources;
         source < world->collider_sources + world->scene_collider_count; source++)
        load_own_textures(&scene_collider(scene, source->shape, source->index)->material,
                          source->file, assets);
    if (scene->render.environment)
        assets_environment(assets, scene->render.environment, "render.environment");
}

Float3 materials_decode_color(Vec3 color, bool srgb) {
    return float3_from(
        srgb ? (Vec3){srgb_decode(color.x), srgb_decode(color.y), srgb_decode(color.z)} : color);
}

static Float3 color_of(MaterialSource source, bool srgb) {
    if (!source.own)
        return materials_decode_color(is_given(source.scene->color) ? source.scene->color
                                                                    : source.scene->default_color,
                                      srgb);
    Vec3 color = source.own->color;
    return float3_from(
        srgb ? color : (Vec3){srgb_encode(color.x), srgb_encode(color.y), srgb_encode(color.z)});
}

static Material make_material(MaterialSource source, bool has_lines, Assets *assets) {
    const SceneMaterial *from = source.scene;
    Shader shader = materials_shader(source);
    if (shader_has(shader, DRAWS_LINES) && !has_lines)
        shader = SHADER_PHONG;
    bool textured = shader_has(shader, from->texture ? TAKES_TEXTURE : NEEDS_TEXTURE);
    Float3 color = color_of(source, assets->srgb);
    const Texture *texture = source.own && source.own->image && shader_has(shader, TAKES_TEXTURE)
                                 ? assets_model_texture(assets, source.own->image)
                                 : NULL;
    if (!texture && textured)
        texture = assets_texture(assets, from->texture, WHITE, "");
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
        *back = make_material((MaterialSource){&from, NULL, default_shader}, true, assets);
        back->mirrors_texture = front->back_texture != NULL;
    }
    return back;
}

void materials_make_cloth(DrawItem *item, MaterialSource source, bool inside_out, Assets *assets) {
    Material *back = make_back(source.scene, source.default_shader, assets);
    item->material = make_material(source, true, assets);
    item->back = back;
    if (back && inside_out && !shader_has(item->material.shader, DRAWS_LINES)) {
        Material front = item->material;
        item->material = *back;
        *back = front;
    }
}

Material materials_make_solid(MaterialSource source, Assets *assets) {
    return make_material(source, false, assets);
}
