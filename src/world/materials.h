// Turns a scene's materials into the renderer's.
#pragma once

#include "world/assets.h"
#include "world/world.h"

// Loads every image that the scene names, so that each unreadable one is reported.
void materials_load_assets(const Scene *scene, Assets *assets);

// Fills in the materials of a cloth's item. With `inside_out`, its triangles face away from its
// front.
void materials_make_cloth(DrawItem *item, const SceneMaterial *from, const char *default_shader,
                          bool inside_out, Assets *assets);
Material materials_make_solid(const SceneMaterial *from, const char *default_shader,
                              Assets *assets);
Float3 materials_decode_color(Vec3 color, bool srgb);
