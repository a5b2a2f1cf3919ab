// What a mesh file holds, whatever its format.
#pragma once

#include "animation/clip.h"
#include "animation/rig.h"
#include "base/file.h"
#include "mesh/polygons.h"
#include "pattern/pattern.h"

enum { MAX_MODEL_BYTES = 1 << 30, MAX_MODEL_VERTICES = 1 << 22, MAX_MODEL_TRIANGLES = 1 << 23 };

// A run of polygons that has a name. Runs may overlap, and several may have one name.
typedef struct {
    const char *name;
    int first, end;
    bool is_material; // it is an OBJ's `usemtl`
} ModelPart;

typedef struct {
    const char *name; // what messages about it start with
    Bytes file;       // it has no data if the file could not be read
    int error;        // the errno value of that
} ModelImage;

typedef enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND } AlphaMode;

// Its numbers are glTF's, and each multiplies its image. Any image may be NULL.
typedef struct {
    Vec3 color, sheen; // linear
    double opacity, cutoff, roughness, metallic, specular, normal_strength;
    Float2 uv_scale;
    AlphaMode alpha_mode;
    Wrap wraps[2]; // in u and v
    const ModelImage *image, *normal_image, *roughness_image;
    const ModelImage
        *alpha_image; // its alpha is the opacity; unless it is `image`, its grey may be
} ModelMaterial;

static inline ModelMaterial model_material_default(void) {
    return (ModelMaterial){{0.8, 0.8, 0.8},   .opacity = 1,  .cutoff = 0.5,
                           .roughness = 0.5,  .specular = 1, .normal_strength = 1,
                           .uv_scale = {1, 1}};
}

typedef struct {
    Polygons polygons; // a rig's are in its bind pose
    ModelPart *parts;
    int part_count;

    const Pattern *pattern; // that it was meshed from, or NULL; its panels are the first parts

    ModelMaterial *materials;
    int material_count;
    int32_t *polygon_materials; // `material_count` for a polygon that has none; may be NULL

    // Only a glTF has the rest.
    Rig *rig;
    Clip *clips;
    int clip_count;
    uint64_t hash; // of the file and its buffers
} Model;

// Drops the polygons that are not kept, and the vertices that no other polygon has. Returns each
// remaining vertex's former number, or NULL if memory ran out.
int32_t *model_keep_polygons(Model *model, const bool *kept, Arena *arena);
