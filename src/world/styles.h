// Matches a cloth's `styles` to the polygons of its file.
#pragma once

#include "world/world.h"

// Returns each polygon's fabric or material: 0 for the cloth's own, or the number from 1 of the
// last style that gives it one. It is NULL if no style has one, or if the arena has failed.
typedef enum { STYLE_FABRIC, STYLE_MATERIAL } StyleKey;
int32_t *styles_choose(const SceneCloth *from, const Model *model, StyleKey key, Arena *arena);

// Reports each name in the styles that is not a part of the file.
void styles_check_names(const SceneCloth *from, const Model *model, const char *path,
                        Report *report);
