// The rules and defaults of a material's keys.
#pragma once

#include "render/shader_list.h"
#include "scene/scene.h"

// What a material's defaults depend on: the object that has it.
typedef struct {
    const char *path;   // for messages
    const char *shader; // if the material names none
    Vec3 color;         // levels of 255
    double specular;
    bool is_cloth;
    bool has_materials; // it has a file, which may give it some
} MaterialOwner;

// A solid gets `phong` in place of lines, and `pbr` in place of the scene's `cloth`.
Shader material_shader(const SceneMaterial *material, const char *default_shader, bool is_cloth);

// Fills in the defaults, and warns of keys that the shader ignores.
void material_complete(SceneMaterial *material, MaterialOwner owner, Arena *arena, Report *report);
