// --export glb: the whole scene and its motion, as one binary glTF file.
#pragma once

#include "world/world.h"

// Fails if a run of so many frames might not fit in the format.
bool glb_export_check(const World *world, int64_t frames, Report *report);
