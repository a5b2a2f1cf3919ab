// Reads a scene from JSON, and applies the rules and defaults that depend on more than one key.
#pragma once

#include "scene/scene.h"

// Reports every fault that it finds. A bad value gets its default, so that the caller can go on to
// look for faults of its own, unless the arena has failed.
void scene_read(Scene *scene, const SceneSource *source, Arena *arena, Report *report);
