// For `show_sewing`: the frames start with a recording of the sewing, and all that moves waits.
#pragma once

#include "world/world.h"

// Asks for a recording, if any cloth is to be shown in one. Check the world's arena after each.
void sewing_frames_begin(World *world, Sewing *sewing);
void sewing_frames_end(World *world, const Sewing *sewing);

// The part of that which makes colliders and pins wait for so long, and then for any lead-in.
void sewing_frames_delay(World *world, double seconds);
