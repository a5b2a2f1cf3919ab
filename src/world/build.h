// The steps of world_create. Those that return bool return false if memory ran out.
#pragma once

#include "world/assets.h"
#include "world/outline.h"

// Fills in `physics`, except for the cloth's mesh, and refuses a scene that needs too many
// substeps.
bool physics_describe(World *world, Report *report);

// Makes the cloth's mesh, and warns if it starts inside a collider.
bool physics_place_cloth(World *world, Report *report);

// The side of a plane that the cloth starts on: 1 in front, -1 behind, 0 both or neither.
int physics_side_of(const World *world, const Collider *plane);

// Fills in what the scene leaves out of its camera and lights.
bool staging_complete(World *world, const Outline *outline, Report *report);

// Loads every image that the scene names, so that each unreadable one is reported.
void looks_load_assets(const Scene *scene, Assets *assets);

// Fills in `looks`.
bool looks_build(World *world, const Outline *outline, Assets *assets);
