// Lets cloth buckle that is pushed along a flat support.
//
// Perfectly flat cloth would never rise there, however hard it was pushed, as its weight is finite
// and the force that lifts it is not. Real cloth has wrinkles finer than an element, which SLACK
// stands for. They raise it off the support, and so give it the kink that a ridge grows from.
#pragma once

#include "shell/shell.h"

// Raises the nearest collider plane of each compressed vertex. Call this once the planes are found.
void wrinkles_lift(const Shell *shell);

// Prepares a cloth for that. Check the arena afterwards.
void wrinkles_list_edges(Shell *shell, Arena *arena);
