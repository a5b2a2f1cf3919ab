// The list of shaders.
#pragma once

#include <stdbool.h>

// What a shader uses. One that has lights or an environment gets a position too.
enum {
    NEEDS_TEXTURE = 1,     // even if the material names none
    TAKES_TEXTURE = 2,     // if the material has one
    NEEDS_HEIGHTS = 4,     // and tangents
    NEEDS_ENVIRONMENT = 8, // and how fast the normal turns
    MOVES_VERTICES = 16,
    DRAWS_LINES = 32,
    NEEDS_LIGHTS = 64,
    TAKES_CREASES = 128, // if the mesh has them
    IGNORES_NORMAL = 256,
};

// A row for each shader: its constant, its name, its function in shaders.simd.c, and its needs.
#define SHADER_TABLE(ROW)                                                                          \
    ROW(SHADER_WIREFRAME, "wireframe", shade_flat, DRAWS_LINES)                                    \
    ROW(SHADER_NORMAL, "normal", shade_normal, 0)                                                  \
    ROW(SHADER_DIFFUSE, "diffuse", shade_diffuse, NEEDS_LIGHTS | TAKES_TEXTURE)                    \
    ROW(SHADER_PHONG, "phong", shade_phong, NEEDS_LIGHTS | TAKES_TEXTURE)                          \
    ROW(SHADER_TEXTURE, "texture", shade_texture, TAKES_TEXTURE | NEEDS_TEXTURE | IGNORES_NORMAL)  \
    ROW(SHADER_BUMP, "bump", shade_bump, NEEDS_LIGHTS | TAKES_TEXTURE | NEEDS_HEIGHTS)             \
    ROW(SHADER_DISPLACEMENT, "displacement", shade_bump,                                           \
        NEEDS_LIGHTS | TAKES_TEXTURE | NEEDS_HEIGHTS | MOVES_VERTICES)                             \
    ROW(SHADER_MIRROR, "mirror", shade_mirror, NEEDS_ENVIRONMENT)                                  \
    ROW(SHADER_FABRIC, "fabric", shade_fabric, NEEDS_LIGHTS | TAKES_CREASES | TAKES_TEXTURE)

#define SHADER_CONSTANT(constant, name, function, needs) constant,
typedef enum { SHADER_TABLE(SHADER_CONSTANT) SHADER_COUNT } Shader;

static inline const char *shader_name(Shader shader) {
#define SHADER_NAME(constant, name, function, needs) name,
    static const char *const names[] = {SHADER_TABLE(SHADER_NAME)};
    return names[shader];
}

static inline bool shader_has(Shader shader, int flags) {
#define SHADER_NEEDS(constant, name, function, needs) needs,
    static const int needs[] = {SHADER_TABLE(SHADER_NEEDS)};
    return (needs[shader] & flags) != 0;
}
