// The fail-safe that keeps surfaces from crossing (Bridson, Fedkiw and Anderson 2002).
//
// The first passes push the points of each impact apart. After that, the points of each impact join
// an impact zone, which moves as one and so cannot cross itself. Zones only grow, so the passes
// end. Any impact that is left then was forced by pins or colliders.
#pragma once

#include "contact/impacts.h"

// A node of a union-find forest. Only a root's sums are up to date.
typedef struct {
    int32_t parent;      // a point's number plus 1; 0 if this point is in no zone
    int kinematic_count; // of the pins and colliders that the zone must keep up with
    double mass;
    Vec3 momentum;               // the sum of its points' displacements, by mass
    Vec3 kinematic_displacement; // the sum over those pins and colliders
} ImpactZone;

typedef struct {
    // The caller fills these before each pass: a list of pairs for each task of the broad phase,
    // and then a list on endless planes for each.
    ImpactArray *lists;
    int list_count;

    int pass;
    ImpactZone *zones; // by point
    IntArray members;  // the points that are in a zone
} ImpactZones;

// Returns false if memory ran out. Free it whatever the result.
bool impact_zones_init(ImpactZones *zones, int task_count, int point_count, Arena *arena);
void impact_zones_free(ImpactZones *zones);
bool impact_zones_ran_out_of_memory(const ImpactZones *zones);

static inline ImpactArray *impact_zones_on_planes(const ImpactZones *zones, int task) {
    return &zones->lists[zones->list_count / 2 + task];
}

// Resolves the listed impacts. Returns whether that moved anything, so that another pass is needed.
bool impact_zones_resolve(ImpactZones *zones, const Surfaces *surfaces);

// After the last pass: finds the first impact that has gone through. Returns false if none has.
bool impact_zones_find_crossing(const ImpactZones *zones, const Surfaces *surfaces, Vec3 *place);

// Ends a collision step's passes. Vertices are still pushed out of endless planes, whatever else
// that crosses.
void impact_zones_finish(ImpactZones *zones, const Surfaces *surfaces);
