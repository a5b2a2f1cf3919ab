// Judges how a worn garment sits on its body, in the pose that is its cloth's start.
#pragma once

#include "sewing/rounds.h"

// These set the sewing's fault, and return false, if a piece has fallen or the garment is too
// small.
bool fit_check_height(Sewing *sewing, const Garment *garment, Vec3 up);
bool fit_check_size(Sewing *sewing, const Garment *garment);

// Warns of a finished garment that is most likely not worn as it was meant to be. `name` is its
// key. Returns false if memory ran out.
bool fit_warn(const Garment *garment, Vec3 up, const char *name, Report *report);
