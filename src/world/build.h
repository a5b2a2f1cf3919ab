// Builds a world from a scene.
#pragma once

#include "world/framing.h"

// `framing` may be NULL. Returns NULL if the scene has faults, or memory ran out.
World *world_create(const SceneSource *source, const Framing *framing, Report *report);
void world_destroy(World *world);

// Extends a set of points, which may be empty, by a scene's predicted motion. A scene that has
// faults or needs no default camera adds nothing.
void world_extend_framing(const SceneSource *source, FramingPoints *framing_points, Report *report);
