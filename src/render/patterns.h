// The built-in texture, height map and environment. Each returns NULL if memory ran out.
// With `srgb`, colours are in linear light.
#pragma once

#include "render/texture.h"

Texture *pattern_tartan(Arena *arena, bool srgb);
HeightMap *pattern_quilt(Arena *arena);
Texture *pattern_landscape(Arena *arena, bool srgb);
