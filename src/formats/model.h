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
} ModelPart;

typedef struct {
    const char *name; // what messages about it start with
    Bytes file;       // it has no data if the file could not be read
    int error;        // the errno value of that
} ModelImage;

typedef struct {
    Vec3 color;              // linear; it multiplies the image
    const ModelImage *image; // may be NULL
} ModelMaterial;

typedef struct {
    Polygons polygons; // a rig's are in its bind pose
    ModelPart *parts;
    int part_count;

    const Pattern *pattern; // that it was meshed from, or NULL; its panels are the first parts

    // Only a glTF has the rest.
    ModelMaterial *materials;
    int material_count;
    int32_t *polygon_materials; // `material_count` for a polygon that has none
    Rig *rig;
    Clip *clips;
    int clip_count;
    uint64_t hash; // of the file and its buffers
} Model;

// Drops the polygons that are not kept, and the vertices that no other polygon has. Returns each
// remaining vertex's former number, or NULL if memory ran out.
int32_t *model_keep_polygons(Model *model, const bool *kept, Arena *arena);
