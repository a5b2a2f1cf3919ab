// Colliders as one cloth meets them.
//
// At the start of a round, each point finds the nearest surfaces within its reach and takes them
// for moving planes: its touches. The round's substeps then need no geometry.
#pragma once

#include "sim/field.h"

enum { TOUCH_LAYERS = 3 };

static const double ESCAPE_SPEED = 0.25; // m/s; the fastest that cloth regains its gap

// Metres that a point may sink unremarked. Pushing back at rounding errors would make cloth creep.
static const float SLOP = 1e-5F;

typedef struct {
    Bvh bvh;
    Transform pose, next_pose; // at this round's start and end
    InterpolatedPose next_shape;
    double cache_stride; // m; the farthest that a point goes between the two samples in use
    double stride;       // m; no point goes farther in this round
    bool is_room;        // the cloth belongs inside it
    // By slot: the surface was `room` or more from `seen_at`. This only saves searches.
    Field3 seen_at;
    float *room;
} MeshObstacle;

typedef struct {
    const Collider *collider;
    ColliderShape shape;
    Float3 point;
    Float3 axes[3];
    Float3 half_extents;
    float radius;
    float gap;      // m that points keep from it
    float friction; // Coulomb's for fabric; for springs, the share of motion that is left
    Float3 motion;  // of `point`
    Float3 spin[3]; // motion gained per metre along each of the axes
    // `side_bit` is set for points that stay behind a plane, or are on their way out of a mesh.
    int32_t *sides;
    int32_t side_bit;
    MeshObstacle *mesh;
} Obstacle;

typedef struct {
    float *clearance; // m that the point may still approach by; infinite if it has no such touch
    Field3 normal;
    Field3 motion; // of the surface
    float *friction;
} TouchLayer;

typedef struct {
    Obstacle *obstacles;
    int obstacle_count;
    TouchLayer layers[TOUCH_LAYERS]; // the first has the last word
    int32_t *inside;                 // the `sides` of all meshes; NULL if there are none
    float margin;                    // m of reach that even a point at rest has
    float recovery;                  // share of its depth that a point comes out by in a substep
    float escape_speed;              // the fastest that it does so
} Touches;

// False if memory ran out.
bool obstacles_build(Body *body, const SimDef *spec, Arena *arena);

// Poses them for the round that starts at this time.
void obstacles_update(Body *body, double time);

// One of the body's planes; NULL past the last.
const Obstacle *obstacles_plane(const Body *body, int index);

// 1 if the point belongs in front of the plane, and -1 if behind.
static inline double plane_side(const Obstacle *plane, int slot) {
    return plane->sides[slot] & plane->side_bit ? -1 : 1;
}

typedef struct {
    float clearance;
    Float3 normal, motion;
} Touch;

// False if memory ran out.
bool mesh_obstacle_build(Obstacle *obstacle, const Body *body, Arena *arena);
void mesh_obstacle_update(Obstacle *obstacle, double time, double round_seconds);

// The clearance is infinite if it is not under `reach`.
Touch mesh_obstacle_touch(const Obstacle *obstacle, const Body *body, int slot, Float3 position,
                          float reach);

// Fills the layers for these slots. With `moved`, the points have made the round's move already.
typedef void FindTouches(Body *body, Range slots, bool moved);
ISA_DECLARE(FindTouches, touches_find);
