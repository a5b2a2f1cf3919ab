// Finds where two colliders leave the cloth less room than its layers need.
//
// Constraints that asked for the whole gap there could not be met, and would feed the cloth energy
// without end. So the cloth is compressed: its gaps shrink to fit, and friction holds it with the
// pressure that this takes. With hardly any room, flypaper.h takes over.
#pragma once

#include "contact/constraints.h"
#include "contact/flypaper.h"

typedef struct {
    ColliderMotion *colliders; // through this collision step; NULL if they can never pinch
    Flypaper flypaper;
    bool is_posed;
    bool has_compression, has_traps;
    int deep_point; // one that is trapped deep inside colliders, or -1
} Pinches;

// Check the arena afterwards.
void pinches_init(Pinches *pinches, const Surfaces *surfaces, Arena *arena);

// Starts a collision step, before the cloths are posed.
void pinches_begin_step(Pinches *pinches, const Surfaces *surfaces);

// Examines the lists' pressed pairs, and sets the cloths' compression. If that traps more particles
// it returns true, and the lists must be made again. Otherwise it fits the constraints to the room.
bool pinches_find(Pinches *pinches, const Surfaces *surfaces, ConstraintList *lists, int count);
