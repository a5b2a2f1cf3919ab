// The course's self collision, in which points that are too close push each other apart.
//
// Points that a spring could join are always near each other, and are tested along the lattice.
// Other pairs come from a spatial hash. Its list holds every pair within the contact distance plus
// a skin, and serves until points have drifted that far against each other.
//
// Pushes are summed as integers, so neither their order nor the age of the list changes a result.
#pragma once

#include "springs/springs.h"

// A point moves by this fraction of its mean push in a reference step.
#define PUSH_FRACTION (1.0 / 30)

// Fixed-point units in a push of the whole contact distance. 8191 of those fit in a sum.
#define PUSH_UNITS 262144.0F

// Returns false if memory ran out.
bool particle_collision_init(const Cloth *cloth, Arena *arena);
void particle_collision_free(ParticleCollision *collision);

// For the whole team: lists the pairs afresh if they are stale, and adds the pushes of those that
// touch.
void particle_collision_push_pairs(Cloth *cloth, Isa isa, const Worker *worker);

// The first of these stages also changes the band before its own.
ISA_DECLARE(BandStage, particle_collision_push_neighbours);
ISA_DECLARE(BandStage, particle_collision_track_drift);
ISA_DECLARE(BandStage, particle_collision_apply);

// Fills the bucket_of a band's slots.
ISA_DECLARE(BandStage, particle_collision_hash_band);

// Lists each near pair that has its first point among these sorted points. False if memory ran out.
typedef bool FindPairs(const SpatialHash *hash, Range points, IntArray *pairs);
ISA_DECLARE(FindPairs, particle_collision_find_pairs);
