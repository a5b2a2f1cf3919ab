// Applies each cloth's `ignore`, and lets it ignore the limbs that sink too deep to be flattened.
//
// A cloth that ignores only some of a mesh meets a subset in its place: a further collider that has
// the rest of the triangles, and that is never drawn.
#pragma once

#include "world/world.h"

// The colliders must be described, and the cloths placed. Returns false if memory ran out.
bool ignores_apply(World *world, Report *report);
