#include "export/glb_materials.h"

#include "base/maths.h"
#include "world/draw_list.h"

// A vertical grid's triangles face away from its front.
static const Material *front_of(const World *world, const DrawItem *item) {
    const SceneCloth *cloth =
        item->object < world->scene.cloth.count ? scene_cloth(&world->scene, item->object) : NULL;
    return item->back && cloth && !cloth->file && cloth->orientation == 1 ? item->back
                                                                          : &item->material;
}

static const Texture *texture_of(const World *world, int item) {
    return front_of(world, &world->draw_list.items[item])->texture;
}

static int first_with_texture(const World *world, int item) {
    int first = texture_of(world, item) ? 0 : item;
    while (texture_of(world, first) != texture_of(world, item))
        first++;
    return first;
}

// Returns the texture's index, or -1 if memory ran out.
static int add_texture(GlbWriter *writer, const Texture *texture, bool srgb) {
    Arena scratch = {0};
    Image image = texture_to_image(texture, srgb, &scratch);
    Bytes png = image.pixels ? image_store_png(&image) : (Bytes){0};
    arena_free(&scratch);
    if (!png.data)
        return -1;
    int view = glb_add_view(writer, png.data, png.size, GLB_OTHER_DATA);
    free(png.data);
    int source =
        glb_add(writer, GLB_IMAGES, "{\"bufferView\":%d,\"mimeType\":\"image/png\"}", view);
    return glb_add(writer, GLB_TEXTURES, "{\"source\":%d}", source);
}

// This roughness has a highlight about as wide as Blinn and Phong's.
static double roughness_of(const Material *material) {
    if (shader_has(material->shader, NEEDS_AMBIENT))
        return sqrt(sqrt((double)material->roughness[0] * material->roughness[1]));
    if (material->shader == SHADER_MIRROR)
        return 0;
    return shader_has(material->shader, TAKES_SPECULAR) && material->specular > 0.1F
               ? maths_pow(2 / (material->shininess + 2.0), 0.25)
               : 0.9;
}

static void add_material(GlbWriter *writer, const World *world, const DrawItem *item, int texture) {
    const Material *material = front_of(world, item);
    Vec3 color =
        shader_has(material->shader, TAKES_COLOR) ? vec3_from(material->color) : (Vec3){1, 1, 1};
    if (!world->draw_list.srgb)
        color = (Vec3){srgb_decode(color.x), srgb_decode(color.y), srgb_decode(color.z)};
    glb_add(writer, GLB_MATERIALS,
            "{\"name\":\"%s\",\"doubleSided\":%s,\"pbrMetallicRoughness\":{\"baseColorFactor\":"
            "[%.6g,%.6g,%.6g,1],\"metallicFactor\":%.3g,\"roughnessFactor\":%.3g",
            world_object_name(world, item->object).text, item->one_sided ? "false" : "true",
            color.x, color.y, color.z, material->shader == SHADER_MIRROR ? 1 : material->metallic,
            roughness_of(material));
    if (material->texture)
        glb_append(writer, GLB_MATERIALS, ",\"baseColorTexture\":{\"index\":%d}", texture);
    glb_append(writer, GLB_MATERIALS, "}}");
}

bool glb_add_materials(GlbWriter *writer, const World *world) {
    const DrawList *list = &world->draw_list;
    int *textures = calloc((size_t)list->item_count, sizeof *textures);
    bool ok = textures;
    for (int i = 0; ok && i < list->item_count; i++) {
        int first = first_with_texture(world, i);
        if (texture_of(world, i) && first == i)
            ok = (textures[i] = add_texture(writer, texture_of(world, i), list->srgb)) >= 0;
        add_material(writer, world, &list->items[i], textures[first]);
    }
    free(textures);
    return ok;
}

double glb_image_bytes(const World *world) {
    double bytes = 0;
    for (int i = 0; i < world->draw_list.item_count; i++) {
        const Texture *texture = texture_of(world, i);
        if (texture && first_with_texture(world, i) == i)
            bytes += 3.0 * (texture->levels->width + 2) * texture->levels->height + 1000;
    }
    return bytes;
}
