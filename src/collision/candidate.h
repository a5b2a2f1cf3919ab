// What the broad phase hands on to the narrow phase.
#pragma once

#include "base/vec.h"

#include <stdint.h>

// A pair of primitives that may come near.
typedef struct {
    int32_t points[4];
    union {
        struct {
            int32_t primitives[2];
            float offset; // m that contact keeps them apart, beyond the radius
            float radius; // m, of a sphere or a capsule
        };
        Float4 members; // for vector loads
    };
} Candidate;
