// Keeps a skinned character's hands out of its own body, as the cloth meets them.
//
// Animators let a hand sink into a hip. Cloth between the two would be dragged along, and might end
// on the wrong side of the hand. So where the far end of a limb comes near the trunk, it is
// flattened against it, and leaves the cloth some room. The character is drawn as it is animated.
#pragma once

#include "animation/deformation.h"
#include "collision/bvh.h"

typedef struct {
    int32_t vertex;
    int32_t root;    // the node that its limb starts at
    float clearance; // m that it keeps from the trunk
    float weight;    // the fraction of the way there that it is moved
} LimbVertex;

// All zeros if there are none.
typedef struct {
    LimbVertex *vertices;
    int count;
    Mesh trunk;  // the rest of the skin, in the bind pose
    Bvh bvh;     // of that
    int winding; // 1 if its triangles face out, and -1 if in
} Limbs;

// The mesh is the rig's, in its bind pose, and has its collider's winding. Check the arena
// afterwards.
Limbs limbs_find(const Rig *rig, const Mesh *mesh, int winding, double clearance, Arena *arena);

// Makes a buffer's samples keep the limbs clear, and flags those in which a limb would press on the
// trunk. Check the arena afterwards.
void limbs_filter_samples(const Limbs *limbs, PoseBuffer *buffer, Arena *arena);

// A limb that sinks as deep as the middle of a thigh has no one side to be flattened on. This sets
// the flags of the far vertices of such limbs, and returns whether there are any. Check the arena
// afterwards.
bool limbs_mark_sunken(const Limbs *limbs, const Deformation *deformation, bool *vertices,
                       Arena *scratch);
