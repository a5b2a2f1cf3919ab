// A checked scene, with the simulation's and the renderer's inputs built from it.
// It never changes, so any number of threads may share it.
#pragma once

#include "mesh/repair.h"
#include "render/render.h"
#include "scene/scene.h"
#include "sim/sim.h"

// One cloth, as a part of them all.
typedef struct {
    int first_vertex;
    const RepairedMesh *repaired; // NULL for a grid
} ClothSource;

// Where in the scene a collider comes from.
typedef struct {
    Shape shape;
    int index;
    const RepairedMesh *repaired; // of a mesh
} ColliderSource;

// How a draw item changes with time.
typedef struct {
    const Collider *collider; // or NULL, for cloth
    int first_vertex;         // of that cloth
    const int32_t
        *source; // by the item's vertex: the cloth's or the cache's; NULL if they are the same
} Animation;

typedef struct {
    Arena arena;
    Scene scene; // with its camera and lights filled in
    Mesh cloth;  // the starting positions and the triangles of all cloths, as they are exported
    SimDef physics;
    ClothSource *cloth_sources;       // by cloth of `physics`
    ColliderSource *collider_sources; // by collider of `physics`
    int substeps;                     // of a step, for the cloth that has the most
    DrawList draw_list;    // the cloths come first; a mesh that deforms has no normals here
    Animation *animations; // by item of `draw_list`
    bool default_camera;   // the scene gave it no position and no keyframes
    uint64_t assets_hash;  // of what the files that the scene names hold; 0 if it names none
    bool differs_from_1_0; // that version gave this scene other defaults, or other contact
    bool began_in_1_0;     // as its source says, if it so differs
    double last_event;     // s: the last keyframe, release or sample of a cache
} World;

typedef struct FramingPoints FramingPoints;

// What a default camera is to hold in place of the world's own motion. Each may be NULL or empty.
typedef struct {
    const FramingPoints *motion;   // of all the runs that share the camera
    const FramingPoints *close_up; // used instead if the scene gives the camera no position
} Framing;

// `framing` may be NULL. Returns NULL if the scene has faults, or memory ran out.
World *world_create(const SceneSource *source, const Framing *framing, Report *report);
void world_destroy(World *world);

// Extends an outline, which may be empty, by a scene's predicted motion. A scene that has faults or
// needs no default camera adds nothing.
void world_extend_framing(const SceneSource *source, FramingPoints *framing_points, Report *report);

// Why a run of this many steps will be slow, and what would help; or nothing.
ShortString world_explain_slowness(const World *world, int64_t steps);

// Where in the scene an item of `draw_list` comes from, such as "sphere.0".
ShortString world_item_name(const World *world, int item);

// The camera after this many seconds.
Camera world_camera(const World *world, double time);

static inline double world_steps_per_second(const World *world) {
    return world->scene.simulation.fps * world->scene.simulation.steps_per_frame;
}

// Seconds after this many steps.
static inline double world_time(const World *world, int64_t steps) {
    return (double)steps / world_steps_per_second(world);
}

// The nearest step to a time.
static inline int64_t world_steps(const World *world, double seconds) {
    return llround(seconds * world_steps_per_second(world));
}
