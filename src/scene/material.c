#include "scene/material.h"

#include "formats/gltf.h"
#include "render/shader_list.h"
#include "scene/fields.h"

static void fill_in(SceneMaterial *material, bool textured, MaterialOwner owner) {
    if (!is_given(material->color))
        material->color =
            textured ? (Vec3){1, 1, 1}
                     : (Vec3){owner.color.x / 255, owner.color.y / 255, owner.color.z / 255};
    if (!is_given(material->back_color) && material->back_texture)
        material->back_color = (Vec3){1, 1, 1};
    if (isnan(material->specular))
        material->specular = owner.specular;
}

// Keys at their defaults get no warning, as in a scene from `check --print`.
static void warn_of_ignored_keys(const SceneMaterial *own, const SceneMaterial *plain,
                                 MaterialOwner owner, Report *report) {
    Shader shader = shader_named(own->shader ? own->shader : owner.shader);
    shader = shader_has(shader, DRAWS_LINES) && !owner.is_cloth ? SHADER_PHONG : shader;
    // An unlit shader for the whole scene is a way to inspect it, and is meant to ignore materials.
    if (!own->shader && !shader_has(shader, NEEDS_LIGHTS))
        return;
    int shows_color = own->texture ? TAKES_COLOR | TAKES_TEXTURE : TAKES_COLOR;

    const struct {
        const char *key;
        bool is_set;
        int users; // a shader uses the key if it has any of these
    } keys[] = {
        {"color", vec3_distance(own->color, plain->color) > 0, shows_color},
        {"ambient", own->ambient != plain->ambient, TAKES_AMBIENT},
        {"diffuse", own->diffuse != plain->diffuse, NEEDS_LIGHTS},
        {"specular", own->specular != plain->specular, TAKES_SPECULAR},
        {"shininess", own->shininess != plain->shininess, TAKES_SPECULAR},
        {"texture", own->texture, TAKES_TEXTURE},
        {"height_map", own->height_map, NEEDS_HEIGHTS},
        {"height_scale", own->height_scale != plain->height_scale, NEEDS_HEIGHTS},
        {"normal_scale", own->normal_scale != plain->normal_scale, NEEDS_HEIGHTS},
        {"uv_scale", own->uv_scale[0] != 1 || own->uv_scale[1] != 1,
         NEEDS_TEXTURE | NEEDS_HEIGHTS | (own->texture || own->back_texture ? TAKES_TEXTURE : 0)},
        {"sheen", own->sheen != plain->sheen, TAKES_SHEEN},
        {"translucency", own->translucency != plain->translucency, TAKES_SHEEN},
        {"back_color", is_given(own->back_color) && !own->back_texture, NEEDS_LIGHTS},
        {"back_texture", own->back_texture, TAKES_TEXTURE},
    };
    ShortString ignored = {""};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i].is_set && !shader_has(shader, keys[i].users))
            STRING_APPEND(ignored, "%s%s", *ignored.text ? ", " : "", keys[i].key);
    }
    if (*ignored.text)
        report_warning(report, "%s.material: the %s shader ignores %s", owner.path,
                       SHADER_NAMES[shader], ignored.text);
}

void material_complete(SceneMaterial *material, MaterialOwner owner, Arena *arena, Report *report) {
    SceneMaterial plain = fields_plain_material(arena);
    bool keeps_own =
        owner.file && gltf_is_named(owner.file) && !is_given(material->color) && !material->texture;
    fill_in(material, material->texture, owner);
    fill_in(&plain, material->texture, owner);
    warn_of_ignored_keys(material, &plain, owner, report);
    material->default_color = material->color;
    if (keeps_own)
        material->color = (Vec3){NAN, NAN, NAN};
    if (!owner.is_cloth && is_given(material->back_color))
        report_warning(report,
                       "%s.material: back_color and back_texture are for cloth, and are ignored",
                       owner.path);
}
