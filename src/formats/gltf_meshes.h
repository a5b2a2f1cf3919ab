// The meshes of a glTF file's scene, as one set of polygons.
#pragma once

#include "formats/gltf_rig.h"

// Fills in the rig's vertices, and the model's parts and polygons but for their positions. Nodes
// are taken depth first, and their primitives in order.
void gltf_read_meshes(Gltf *gltf, Model *model, const GltfBinding *bindings);
