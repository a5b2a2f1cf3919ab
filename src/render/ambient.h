// The light that reaches each vertex from the sky and from other surfaces, with ambient occlusion.
//
// The casters are splatted as points into small depth maps, one for each of many axes (imperfect
// shadow maps; Ritschel and others, 2008). The maps are fixed in the world and know nothing of the
// camera, so the result has no noise, and stays still while the scene does.
#pragma once

#include "base/team.h"
#include "render/draw_list.h"

typedef struct Ambient Ambient;

// One of SKY_DIRECTIONS unit vectors. Even ones point upward, and each odd one is the opposite of
// the one before.
Vec3 ambient_direction(int index);

// It serves any list with the same items and mesh sizes as this one. NULL if memory ran out.
Ambient *ambient_create(const DrawList *list);
void ambient_destroy(Ambient *ambient);

// Gives the list's items their `ambient` or their `lightmap`, which last until the next call. The
// items' arrays follow one another. Returns false if memory ran out.
bool ambient_bake(Ambient *ambient, const DrawList *list, DrawItem *items, ExecContext *exec);
