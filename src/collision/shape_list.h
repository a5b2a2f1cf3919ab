// The list of collider shapes. The scene's keys, the schema and `check` all follow from it.
#pragma once

enum { MAX_MESH_COLLIDERS = 32 }; // each particle has one 32-bit word, with a bit for each mesh

// A row has a shape's constant, its scene key, its plural, the most that a scene may have, and its
// description. Shapes are drawn in this order.
#define SHAPE_TABLE(ROW)                                                                           \
    ROW(SPHERE, "sphere", "spheres", 1024, "Solid balls.")                                         \
    ROW(BOX, "box", "boxes", 1024, "Solid boxes.")                                                 \
    ROW(CAPSULE, "capsule", "capsules", 1024, "Solid rods with round ends.")                       \
    ROW(MESH, "mesh", "meshes", MAX_MESH_COLLIDERS, "Surfaces from files, open or closed.")        \
    ROW(PLANE, "plane", "planes", 1024, "Endless floors and walls.")

#define SHAPE_CONSTANT(id, key, plural, limit, about) SHAPE_##id,
typedef enum { SHAPE_TABLE(SHAPE_CONSTANT) SHAPE_COUNT } Shape;

static inline const char *shape_name(Shape shape, int count) {
#define SHAPE_NAMES(id, key, plural, limit, about) {key, plural},
    static const char *const names[][2] = {SHAPE_TABLE(SHAPE_NAMES)};
    return names[shape][count != 1];
}
