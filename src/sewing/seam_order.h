// Chooses the stitches that may pull, so that no seam closes around a limb.
//
// Where an arm passes between the two sides of a seam, the stitches beyond it must wait. So seams
// close from the garment's top, like a zip: a stitch pulls if a run of clear stitches leads to it
// from there, and the zip works the cloth past the arm. Where many stitches in a row pass through
// the body, they all pull, which draws the cloth around it.
#pragma once

#include "base/buckets.h"
#include "sewing/garment.h"

typedef struct {
    const Garment *garment;
    Buckets ends;     // the stitches' ends, as 2*stitch + end, by vertex
    Edge *neighbours; // by vertex: the next along its panel's border, either way; or itself

    // By stitch.
    int32_t *networks; // a number that all stitches share that are joined through others
    double *ranks;     // m; the higher, the nearer it starts to the garment's top and axis
    bool *is_blocked;  // the caller's to set
    bool *may_pull;
    int32_t *queue;
    double *best_ranks; // scratch, by network
} SeamOrder;

// Check the arena afterwards.
SeamOrder seam_order_make(const Garment *garment, Vec3 up, Arena *arena);

// Sets `may_pull` from `is_blocked`.
void seam_order_update(const SeamOrder *order);
