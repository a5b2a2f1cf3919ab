// The air inside a closed cloth. Each separate piece holds its own.
#pragma once

#include "cloth/cloth.h"

typedef struct {
    struct Chamber *chambers;
    int chamber_count; // 0 if the cloth is not sealed
    // By slot.
    int32_t *chamber_of;
    Vec3Array gradients; // m² that the volume grows by, for each metre that the particle moves
    Vec3Array pose;      // scratch
} Gas;

// Fills the cloth in its start pose. Check the arena afterwards.
Gas gas_make(const Cloth *cloth, Arena *arena);

// Gives the particles the push of one substep, counted from the start of a tick. The arrays are a
// Shell's.
void gas_push(const Gas *gas, const Cloth *cloth, int substep, Vec3Array displacement,
              const float *dt2_over_mass);
