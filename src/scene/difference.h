// Describes how two recorded scenes differ.
#pragma once

#include "scene/scene.h"

// The first differences between two scenes that could change a frame, such as "cloth.ks was 5000
// and is 500"; or nothing. A key that one of them lacks counts as its default, so that scenes which
// earlier versions recorded still match. Returns false if memory ran out.
bool scene_difference(const Json *before, const Json *after, ShortString *difference);
