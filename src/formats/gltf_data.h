// The binary data of a glTF file: its buffers, accessors and images.
#pragma once

#include "formats/gltf_document.h"

// The accessor that a value names, whose elements must have `width` numbers each. The result has
// no numbers if the value is missing or bad. The model may keep them.
GltfArray gltf_accessor(Gltf *gltf, GltfValue reference, int width);

// Reads an image's file for the model. That it cannot be read is not yet a fault.
ModelImage gltf_image(Gltf *gltf, GltfValue image);

// The path of the file that an object's `uri` names. It is NULL for any other URI, and for none.
const char *gltf_file_path(Gltf *gltf, GltfValue object, Arena *arena);
