// Damps the part of a cloth's motion that is not rigid (Müller and others 2007, section 3.5). Each
// piece of the cloth keeps its momentum and its angular momentum, so it falls and spins as before.
#pragma once

#include "cloth/cloth.h"

typedef struct {
    int32_t *pieces; // by slot: the number of its connected piece, or -1; NULL with no damping
    struct RigidMotion *motions; // by piece; scratch
    int piece_count;
} FoldDamping;

// Check the arena afterwards.
FoldDamping fold_damping_make(const Cloth *cloth, Arena *arena);

// Damps the free particles for one of the cloth's updates.
void fold_damping_apply(const FoldDamping *damping, const Cloth *cloth);
