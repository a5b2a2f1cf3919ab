#include "formats/gltf_materials.h"

#include "formats/gltf_data.h"

#include <strings.h>

enum { MAX_UV_SET = 255 };

static const char OLD_MODEL[] = "KHR_materials_pbrSpecularGlossiness";
static const double DEGREES_PER_RADIAN = 57.295779513082321;

// Older files give the same two things other names, in an extension.
static GltfValue base_color(GltfValue material, bool wants_texture) {
    GltfValue old = gltf_member(gltf_member(material, "extensions"), OLD_MODEL);
    if (old.json)
        return gltf_member(old, wants_texture ? "diffuseTexture" : "diffuseFactor");
    return gltf_member(gltf_member(material, "pbrMetallicRoughness"),
                       wants_texture ? "baseColorTexture" : "baseColorFactor");
}

// Each image is read when a material first names it.
static const ModelImage *image_of(Gltf *gltf, GltfValue reference, ModelImage *images) {
    GltfValue texture = gltf_follow(gltf, gltf_member(reference, "index"), GLTF_TEXTURES);
    GltfValue image = gltf_follow(gltf, gltf_member(texture, "source"), GLTF_IMAGES);
    if (image.json && !images[image.index].name)
        images[image.index] = gltf_image(gltf, image);
    return image.json ? &images[image.index] : NULL;
}

static double factor_of(GltfValue object, const char *key, double fallback, double most) {
    double number = json_member_number(object.json, key);
    return isnan(number) ? fallback : clamp(number, 0, most);
}

static Wrap wrap_of(Gltf *gltf, GltfValue reference, const char *key) {
    enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
    GltfValue texture = gltf_follow(gltf, gltf_member(reference, "index"), GLTF_TEXTURES);
    GltfValue sampler = gltf_follow(gltf, gltf_member(texture, "sampler"), GLTF_SAMPLERS);
    double mode = json_member_number(sampler.json, key);
    return mode == CLAMP_TO_EDGE ? WRAP_CLAMP : mode == MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static Vec3 color_from(const double *numbers) {
    return (Vec3){clamp(numbers[0], 0, 1), clamp(numbers[1], 0, 1), clamp(numbers[2], 0, 1)};
}

static ModelMaterial read_material(Gltf *gltf, GltfValue json, ModelImage *images) {
    GltfValue pbr = gltf_member(json, "pbrMetallicRoughness");
    GltfValue extensions = gltf_member(json, "extensions");
    GltfValue old = gltf_member(extensions, OLD_MODEL);
    GltfValue normals = gltf_member(json, "normalTexture");
    const char *mode = json_member_string(json.json, "alphaMode");
    double color[4] = {1, 1, 1, 1};
    double sheen[3] = {0};
    gltf_numbers(gltf, base_color(json, false), color, COUNT_OF(color));
    gltf_numbers(gltf,
                 gltf_member(gltf_member(extensions, "KHR_materials_sheen"), "sheenColorFactor"),
                 sheen, COUNT_OF(sheen));
    ModelMaterial material = model_material_default();
    material.color = color_from(color);
    material.sheen = color_from(sheen);
    material.opacity = clamp(color[3], 0, 1);
    material.cutoff = factor_of(json, "alphaCutoff", material.cutoff, 2);
    material.roughness = old.json ? 1 - factor_of(old, "glossinessFactor", 1, 1)
                                  : factor_of(pbr, "roughnessFactor", 1, 1);
    material.metallic = old.json ? 0 : factor_of(pbr, "metallicFactor", 1, 1);
    material.normal_strength = factor_of(normals, "scale", 1, 100);
    material.alpha_mode = strcasecmp(mode, "MASK") == 0    ? ALPHA_MASK
                          : strcasecmp(mode, "BLEND") == 0 ? ALPHA_BLEND
                                                           : ALPHA_OPAQUE;
    material.image = material.alpha_image = image_of(gltf, base_color(json, true), images);
    for (int k = 0; k < 2; k++)
        material.wraps[k] = wrap_of(gltf, base_color(json, true), k ? "wrapT" : "wrapS");
    material.normal_image = image_of(gltf, normals, images);
    material.roughness_image = image_of(gltf, gltf_member(pbr, "metallicRoughnessTexture"), images);
    return material;
}

void gltf_read_materials(Gltf *gltf, Model *model) {
    ModelImage *images = GLTF_KEEP(gltf, ModelImage, gltf->counts[GLTF_IMAGES]);
    model->material_count = gltf->counts[GLTF_MATERIALS];
    model->materials = GLTF_KEEP(gltf, ModelMaterial, model->material_count);
    for (int i = 0; i < model->material_count && !gltf->failed; i++)
        model->materials[i] = read_material(gltf, gltf_item(gltf, GLTF_MATERIALS, i), images);
}

// Files with quantised UVs use the transform to restore them.
UvMapping gltf_uv_mapping(Gltf *gltf, GltfValue material) {
    GltfValue texture = base_color(material, true);
    texture = texture.json ? texture : gltf_member(material, "normalTexture");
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
