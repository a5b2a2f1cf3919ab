// The base colours and their textures in a glTF file.
#pragma once

#include "formats/gltf_document.h"

// Fills in the model's materials.
void gltf_read_materials(Gltf *gltf, Model *model);

// How a material's texture is laid on a primitive.
typedef struct {
    int set; // of UVs
    Affine transform;
} UvMapping;

// The material may be missing.
UvMapping gltf_uv_mapping(Gltf *gltf, GltfValue material);
