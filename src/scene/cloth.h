// The rules and defaults of a cloth's keys, and of what cloth and colliders share.
#pragma once

#include "scene/scene.h"

// These check a cloth or a motion, and fill in its defaults. `path` is for messages.
void cloth_complete(SceneCloth *cloth, const char *path, Arena *arena, Report *report);
void motion_complete(SceneMotion *motion, const char *path, Report *report);

// Fails unless the keyframe with this index, in the list of `path`, comes after the one before.
void keyframe_check_order(const char *path, int index, double time, double time_before,
                          Report *report);
