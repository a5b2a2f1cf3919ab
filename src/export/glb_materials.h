// The materials and textures of scene.glb.
#pragma once

#include "formats/glb_writer.h"
#include "world/world.h"

// Adds a material for each item of the draw list. Returns false if memory ran out.
bool glb_add_materials(GlbWriter *writer, const World *world);

// The most bytes that their images can take.
double glb_image_bytes(const World *world);
