// The nodes, skins and animations of a glTF file.
#pragma once

#include "formats/gltf_document.h"

enum { MAX_GLTF_NODES = 65536, MAX_GLTF_DEPTH = 512, MAX_GLTF_JOINTS = 4096 };

// What moves the mesh of one node.
typedef struct {
    int own_bone;
    int first_joint, joint_count;   // among the bones; there are none without a skin
    int first_weight, weight_count; // of its morph targets, among the rig's values
} GltfBinding;

// Fills in the model's clips, and its rig but for the vertices and the bind pose. Returns a binding
// for each node, or NULL on failure.
GltfBinding *gltf_read_rig(Gltf *gltf, Model *model);
