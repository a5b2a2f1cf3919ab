// Advances cloth. docs/model.md describes the physics.
#pragma once

#include "base/team.h"
#include "mesh/mesh.h"

enum { MAX_SUBSTEPS = 1000 };

typedef enum { SPRING_STRUCTURAL, SPRING_SHEARING, SPRING_BENDING, SPRING_KINDS } SpringKind;

typedef struct {
    int column, row;
} GridPoint;

typedef struct {
    int columns, rows;
    double width, height; // m
    double density;       // kg/m²
    double stiffness;     // N/m
    double damping;       // percent of speed lost per 1/2700 s
    double thickness;     // m
    bool enabled[SPRING_KINDS];
    bool self_collision;
    const GridPoint *pins; // all inside the grid
    int pin_count;
} SpringGrid;

typedef enum { COLLIDER_PLANE, COLLIDER_SPHERE } ColliderShape;

typedef struct {
    ColliderShape shape;
    Vec3 point;      // a sphere's centre, or any point of a plane
    Vec3 normal;     // of a plane; unit
    double radius;   // of a sphere
    double friction; // share of a touching point's motion lost per 1/2700 s
} Collider;

typedef struct {
    const Mesh *cloth; // its starting pose, which is also its rest shape
    SpringGrid grid;
    const Collider *colliders; // planes first; applied in this order
    int collider_count;
    Vec3 gravity;        // m/s²
    double step_seconds; // s
} SimSpec;

typedef struct {
    double max_strain;     // of the most stretched enabled spring; 0.1 is 10% over its rest length
    double kinetic_energy; // J
    double max_speed;      // m/s
} SimMeasures;

typedef struct Sim Sim;

// How many substeps a step needs to be stable. It does not look at `spec->cloth`.
double sim_substeps_needed(const SimSpec *spec);

// The springs of the enabled kinds, as pairs of point numbers. NULL if memory ran out.
Edge *sim_list_springs(const SpringGrid *grid, Arena *arena, int *count);

// Needs at most MAX_SUBSTEPS substeps. Keeps no pointer into `spec`. NULL if memory ran out.
Sim *sim_create(const SimSpec *spec);
void sim_destroy(Sim *sim);

// Fails if a position stops being finite or memory runs out, and does so from then on.
bool sim_advance(Sim *sim, int64_t steps, Machine *machine, Report *report);

int64_t sim_steps_done(const Sim *sim);
void sim_positions(const Sim *sim, Float3 *positions);
SimMeasures sim_measure(const Sim *sim, Isa isa);

// What a point needs to go on exactly. Checkpoints store these as they are.
typedef struct {
    Float3 position; // m, from an origin near the cloth
    Float3 motion;   // m, in the last substep
} PointState;

// The points are in the cloth's order. Restoring needs a new Sim of the same spec.
void sim_save(const Sim *sim, PointState *points);
void sim_restore(Sim *sim, int64_t steps, const PointState *points);
