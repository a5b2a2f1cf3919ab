#include "formats/gltf_materials.h"

#include "formats/gltf_data.h"

enum { MAX_UV_SET = 255 };

static const double DEGREES_PER_RADIAN = 57.295779513082321;

// Older files give the same two things other names, in an extension.
static GltfValue base_color(GltfValue material, bool wants_texture) {
    GltfValue old =
        gltf_member(gltf_member(material, "extensions"), "KHR_materials_pbrSpecularGlossiness");
    if (old.json)
        return gltf_member(old, wants_texture ? "diffuseTexture" : "diffuseFactor");
    return gltf_member(gltf_member(material, "pbrMetallicRoughness"),
                       wants_texture ? "baseColorTexture" : "baseColorFactor");
}

void gltf_read_materials(Gltf *gltf, Model *model) {
    ModelImage *images = GLTF_KEEP(gltf, ModelImage, gltf->counts[GLTF_IMAGES]);
    model->material_count = gltf->counts[GLTF_MATERIALS];
    model->materials = GLTF_KEEP(gltf, ModelMaterial, model->material_count);
    for (int i = 0; i < model->material_count && !gltf->failed; i++) {
        GltfValue material = gltf_item(gltf, GLTF_MATERIALS, i);
        double color[4] = {1, 1, 1, 1};
        gltf_numbers(gltf, base_color(material, false), color, COUNT_OF(color));
        GltfValue texture =
            gltf_follow(gltf, gltf_member(base_color(material, true), "index"), GLTF_TEXTURES);
        GltfValue image = gltf_follow(gltf, gltf_member(texture, "source"), GLTF_IMAGES);
        if (image.json && !images[image.index].name)
            images[image.index] = gltf_image(gltf, image);
        model->materials[i] =
            (ModelMaterial){{clamp(color[0], 0, 1), clamp(color[1], 0, 1), clamp(color[2], 0, 1)},
                            image.json ? &images[image.index] : NULL};
    }
}

// Files with quantised UVs use the transform to restore them.
UvMapping gltf_uv_mapping(Gltf *gltf, GltfValue material) {
    GltfValue texture = base_color(material, true);
    GltfValue extension = gltf_member(gltf_member(texture, "extensions"), "KHR_texture_transform");
    int set = gltf_integer(gltf, gltf_member(texture, "texCoord"), MAX_UV_SET, 0);
    double offset[2] = {0, 0};
    double scale[2] = {1, 1};
    gltf_numbers(gltf, gltf_member(extension, "offset"), offset, 2);
    gltf_numbers(gltf, gltf_member(extension, "scale"), scale, 2);
    double radians = json_member_number(extension.json, "rotation");
    Affine transform =
        transform_from_euler((Vec3){0, 0, fabs(radians) < 1e6 ? -radians * DEGREES_PER_RADIAN : 0},
                             (Vec3){offset[0], offset[1], 0});
    transform.x = vec3_scale(transform.x, scale[0]);
    transform.y = vec3_scale(transform.y, scale[1]);
    return (UvMapping){gltf_integer(gltf, gltf_member(extension, "texCoord"), MAX_UV_SET, set),
                       transform};
}
