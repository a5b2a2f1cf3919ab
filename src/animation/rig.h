// A tree of nodes that moves a mesh, by morph targets and then by linear blend skinning.
//
// A pose is an array of values: a TRS for each node, and then the weights of morph targets.
#pragma once

#include "animation/affine.h"
#include "base/arena.h"

typedef struct {
    const char *name;
    int parent; // or -1
    bool is_joint;
} RigNode;

// A node as vertices follow it. A mesh with no skin has one bone, which is its own node.
typedef struct {
    int node;
    int skin; // or -1
    Affine inverse_bind;
} Bone;

typedef struct {
    int32_t bone;
    float weight; // those of a vertex add up to 1
} Influence;

// The morph targets of some vertices.
typedef struct {
    const Float3 **offsets; // by target, and then by vertex; NULL for a target that moves none
    int count;
    int first_weight; // among the values
} Morph;

typedef struct {
    Float3 position;
    int32_t influence_count;
    const Influence *influences;
    const Morph *morph;   // may be NULL
    int32_t morph_vertex; // its place in the offsets
} RigVertex;

typedef struct {
    RigNode *nodes;
    int32_t *order; // of the nodes, with each before its children
    int node_count;
    int32_t *skin_nodes; // by skin: a node whose mesh has it
    int skin_count;
    Bone *bones;
    int bone_count;
    RigVertex *vertices;
    int vertex_count;
    double *default_values; // where no clip animates them
    double *bind_values;    // the pose in which the skins were bound
    int value_count;
    Affine placement; // of the root nodes
} Rig;

// Returns room for rig_pose's working, or NULL if memory ran out.
Affine *rig_scratch_new(const Rig *rig, Arena *arena);

// Gives each node its transform, from its own frame to that of the placement.
void rig_pose_nodes(const Rig *rig, const double *values, const Affine *placement, Affine *nodes);

void rig_pose(const Rig *rig, const double *values, Affine *scratch, Float3 *positions);

// Moves `values` a fraction of the way to another pose. Joints turn, so limbs keep their length.
void rig_blend(const Rig *rig, double *values, const double *to, double fraction);

// The influence with the most weight.
Influence rig_heaviest(const Rig *rig, int vertex);

// Whether one node carries both vertices. A skin's morph targets are taken to be slight.
bool rig_carries_as_one(const Rig *rig, int first, int second);

// A number that is the same for two vertices if the same nodes and targets move them alike.
int32_t rig_motion_key(const Rig *rig, int vertex);
