// camera.json: each frame's camera, as OpenCV has it.
#pragma once

#include "store/manifest.h"

bool cameras_write(const Manifest *manifest, const World *world, const Folder *folder,
                   Report *report);
