// Applies each cloth's `ignore`.
//
// A cloth that ignores only some of a mesh meets a subset in its place: a further collider that has
// the rest of the triangles, and that is never drawn.
#pragma once

#include "world/world.h"

// The colliders must be described. Returns false if memory ran out.
bool ignores_apply(World *world, Report *report);
