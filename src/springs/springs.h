// The inside of the mass-spring model.
#pragma once

#include "cloth/schedule.h"
#include "contact/collider_planes.h"
#include "springs/lattice.h"
#include "springs/particle_collision.h"

enum { TETHERS = 2 };

// Keeps each point within reach of one pin.
typedef struct {
    Vec3Array anchor;
    float *reach; // m; infinite where there is no pin to hold to
} Tether;

// The planes and spheres that stand still. They keep the course's own response.
typedef struct {
    PosedCollider *colliders; // planes first; each one's `coefficient` is its slip
    int count, plane_count;
    float max_depenetration_speed; // out of a sphere
} StaticColliders;

typedef struct {
    Cloth cloth;
    Lattice lattice;
    float *rest[DIRECTIONS]; // m, by slot; 0 where there is no spring
    bool enabled[DIRECTIONS];
    float dv_per_metre[DIRECTIONS]; // of stretch, divided by the damping factor

    Tether tethers[TETHERS];
    int tether_count;

    StaticColliders static_colliders;
    ColliderPlanes planes; // for all the other colliders
    ParticleCollision collision;
} Springs;

static inline Springs *springs_of(const Cloth *cloth) { return (Springs *)cloth; }

// Returns false if memory ran out.
bool springs_add_tethers(Cloth *cloth, Arena *arena);

// These stages also change the band before their own.
ISA_DECLARE(BandStage, springs_add_forces);
ISA_DECLARE(BandStage, springs_limit_strain);

// These change only their own band.
ISA_DECLARE(BandStage, springs_apply_aerodynamics);
ISA_DECLARE(BandStage, springs_integrate);
ISA_DECLARE(BandStage, springs_collide_static);
ISA_DECLARE(BandStage, springs_solve_collider_planes);
ISA_DECLARE(BandStage, springs_project_constraints);

typedef float MaxStrain(const Cloth *cloth);
ISA_DECLARE(MaxStrain, springs_max_strain);
