// How a garment's panels stand around the body, before any stitch pulls.
#pragma once

#include "sewing/garment.h"
#include "sim/sim_types.h"

// Whether the line between two points meets any of the colliders.
bool placement_is_blocked(const SimDef *obstacles, Vec3 from, Vec3 to);

// The collider that the panels stand around, of those that the cloth meets; or NULL.
const Collider *placement_find_body(const Garment *garment, const SimDef *def);

// The lowest and the highest level of a collider along a unit vector, in metres.
typedef struct {
    double low, high;
} Levels;
Levels placement_levels(const Collider *body, Vec3 up);

// Gives the panels' positions, with each moved outward until it is clear of the obstacles and of
// the panels before it. Check the arena afterwards.
Float3 *placement_clear(const Garment *garment, const SimDef *obstacles, Arena *arena);

// Flags the vertices that the garment hangs from, at the top of a bodice or a waistband. Check the
// arena afterwards.
bool *placement_find_supports(const Garment *garment, Vec3 up, Arena *arena);

// By vertex: the direction out of the cloth, at an edge that is in no seam and slopes down; or
// zero.
Vec3 *placement_find_cuffs(const Garment *garment, Vec3 up, Arena *arena);
