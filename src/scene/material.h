// The rules and defaults of a material's keys.
#pragma once

#include "scene/scene.h"

// What a material's defaults depend on: the object that has it.
typedef struct {
    const char *path;   // for messages
    const char *shader; // if the material names none
    Vec3 color;         // levels of 255
    double specular;
    bool is_cloth;
    const char *file; // its mesh, or NULL
} MaterialOwner;

// Fills in the defaults, and warns of keys that the shader ignores.
void material_complete(SceneMaterial *material, MaterialOwner owner, Arena *arena, Report *report);
