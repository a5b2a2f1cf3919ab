// Lets rigid pins on a mesh that deforms give way where they must.
//
// Skin stretches far more than cloth can, and an arm may sweep through a collar that stands off the
// body. So such pins slide from their places, and creep back when they can.
#pragma once

#include "cloth/cloth.h"

// Corrects the cloth's `pin_targets` for the update that starts at this time.
void pin_sliding_apply(const Cloth *cloth, const Attachment *attachment, double time);
