// Turns a scene's materials into the renderer's.
#pragma once

#include "world/assets.h"
#include "world/world.h"

// Loads every image that the scene shows, so that each unreadable one is reported.
void materials_load_assets(const World *world, Assets *assets);

// A scene's material, and the file's own that it keeps; or NULL for that.
typedef struct {
    const SceneMaterial *scene;
    const ModelMaterial *own;
    const char *default_shader;
    const char *preset; // of its fabric
    Float2 uv_metres;   // that u and v span from 0 to 1
} MaterialSource;

// The materials that a file gives its polygons, unless the scene replaces them. It may be NULL.
PolygonMaterials materials_of_file(const SceneMaterial *material, const MeshFile *file);

// Fills in the materials of a cloth's item. With `inside_out`, its triangles face away from its
// front.
void materials_make_cloth(DrawItem *item, MaterialSource source, bool inside_out, Assets *assets);
Material materials_make_solid(MaterialSource source, Assets *assets);
Float3 materials_decode_color(Vec3 color, bool srgb);
