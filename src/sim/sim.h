// Advances cloth. docs/model.md and docs/fabric.md describe the physics.
#pragma once

#include "base/file.h"
#include "base/team.h"
#include "sim/collider.h"

enum { MAX_SUBSTEPS = 1000 };

#define MIN_GAP 1e-4 // m, whatever the thickness

typedef enum { SPRING_STRUCTURAL, SPRING_SHEARING, SPRING_BENDING, SPRING_KINDS } SpringKind;

typedef struct {
    int columns, rows;
    double width, height; // m
    double density;       // kg/m²
    double stiffness;     // N/m
    bool enabled[SPRING_KINDS];
    bool self_collision;
} SpringGrid;

typedef struct {
    double density;    // kg/m²
    double stretch[2]; // N/m, along the weft and the warp
    double shear;      // N/m
    double bend;       // N·m
    Vec3 warp;         // its threads run along this, as seen on the surface
    Vec3 level_warp;   // or along this, where the surface faces `warp`
} Fabric;

// Pins that move together, or let go. No other pin or handle has their points.
typedef struct {
    const int32_t *vertices;
    int count;
    Track track;
    double release; // s; may be infinite
} Attachment;

// Shares of a triangle's stiffness that it keeps. They are under 1 where the substep is too long.
typedef struct {
    float membrane, bending;
} Firmness;

#define SOFTENED 0.1F // a firmness that leaves a triangle a mere stitch

// How a step is divided. What changes slowly is worked out once a round.
typedef struct {
    int rounds;
    int substeps;       // of a round
    float *areas;       // of fabric: m² that each vertex stands for
    Firmness *firmness; // of fabric: by triangle
} Pace;

typedef struct {
    Mesh mesh;               // its starting pose, which is also its rest shape
    const int32_t *weld_map; // as a RepairedMesh has it; NULL if each vertex is a point of its own
    const int32_t *twin_edges; // of fabric, as topology_twin_edges gives
    bool is_fabric;
    SpringGrid grid;
    Fabric fabric;
    double damping;      // percent of speed lost per 1/2700 s
    double thickness;    // m
    bool whole_surface;  // its triangles meet colliders, each other, and those of other such cloths
    double friction;     // Coulomb's, between those
    const int32_t *pins; // vertices that never move
    int pin_count;
    const Attachment *attachments;
    int attachment_count;
    Pace pace;
} ClothDef;

typedef struct {
    Vec3 velocity;    // m/s
    double gustiness; // the gusts' root mean square, as a share of the speed
    double density;   // kg/m³
    uint64_t seed;
} Wind;

typedef struct {
    const ClothDef *cloths;
    int cloth_count;
    const Collider *colliders; // planes first; applied in this order
    int collider_count;
    Vec3 gravity; // m/s²
    Wind wind;
    double step_seconds;
    int contact_steps; // in a step, for cloths with a whole surface; 0 if there are none
} SimDef;

typedef struct {
    double max_strain;     // of the most stretched spring or edge; 0.1 is 10% over its rest length
    double kinetic_energy; // J
    double max_speed;      // m/s
    int crossings;         // -1 if no cloth has a whole surface
} SimStats;

// Where cloth passes through something, or touches it.
typedef struct {
    int count;
    Vec3 place; // of one of them
} Intersections;

// The first time that cloth went through something.
typedef struct {
    int64_t step; // 0 if it has not
    Vec3 place;
    bool forced; // by pins or colliders; or else it was too close to tell the sides apart
} PenetrationEvent;

// The first time that cloth was found stretched far past what real cloth survives.
typedef struct {
    int64_t step; // 0 if it has not been
    int cloth;
    double strain;
    Vec3 place;
} Overstretch;

typedef struct Sim Sim;

// Each returns how many substeps a step needs to be stable, and sets the cloth's pace unless that
// is over MAX_SUBSTEPS. The first does not look at the mesh. Check the arena after the second.
double sim_pace_springs(ClothDef *cloth, double step_seconds);
double sim_pace_fabric(ClothDef *cloth, double step_seconds, Arena *arena);

// Gives the cloths with a whole surface the pace of the fastest, and returns the spec's
// contact_steps.
int sim_share_pace(ClothDef *cloths, int count, double step_seconds);

// The springs of the enabled kinds, as pairs of point numbers. NULL if memory ran out.
Edge *sim_list_springs(const SpringGrid *grid, Arena *arena, int *count);

// The spec must outlive it, and each cloth needs its pace. NULL if memory ran out.
Sim *sim_create(const SimDef *spec);
void sim_destroy(Sim *sim);

// Fails if a position stops being finite or memory runs out, and does so from then on.
bool sim_advance(Sim *sim, int64_t steps, ExecContext *exec, Report *report);

int64_t sim_steps_done(const Sim *sim);
SimStats sim_measure(Sim *sim, Isa isa);

// For a Sim that has taken no step. The second finds one cloth on another, with no gap at all.
Intersections sim_starting_crossings(const Sim *sim);
Intersections sim_starting_touches(const Sim *sim);

PenetrationEvent sim_breach(const Sim *sim);
Overstretch sim_overstretch(const Sim *sim);

// Of every vertex of each cloth in turn.
void sim_positions(const Sim *sim, Float3 *positions);

// All that it needs to go on exactly, as docs/resuming.md lays it out. Restoring needs a new Sim of
// the same spec, and fails if the state does not fit it or memory runs out.
size_t sim_state_bytes(const Sim *sim);
void sim_save(const Sim *sim, char *state);
Status sim_restore(Sim *sim, int64_t steps, Bytes state);
