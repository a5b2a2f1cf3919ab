// Continuous collision detection (CCD) for one pair of primitives whose points move in straight
// lines. It uses conservative advancement (Mirtich 1996), in double precision, so it never misses a
// crossing and needs no root of a cubic.
#pragma once

#include "collision/distance.h"

typedef enum {
    CCD_CLEAR,    // the pair keeps its distance all the way
    CCD_IMPACT,   // the pair comes too close, or may do so
    CCD_TOUCHING, // the pair starts so close that rounding hides which side is which
} CcdResult;

typedef struct {
    double time;       // fraction of the motion, at which the primitives are still apart
    double weights[4]; // of the closest points then, as closest_points gives them
    Vec3 normal;       // unit, from the second primitive to the first
    double target;     // m along the normal that a response should restore
    double limit;      // m along the normal; with less than this, the pair has crossed
} CcdImpact;

// `radius` is the sum of the primitives' radii, and `offset` the gap that contact keeps beyond
// that. A pair is too close within a tenth of its offset, or within 98% of its starting gap if that
// is less.
CcdResult ccd_conservative_advancement(PairType type, const Vec3 start[4], const Vec3 end[4],
                                       double radius, double offset, CcdImpact *impact);
