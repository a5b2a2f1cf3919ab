// A checked scene, with the simulation's and the renderer's inputs built from it.
// It never changes, so any number of threads may share it.
#pragma once

#include "render/render.h"
#include "scene/scene.h"
#include "sim/sim.h"

typedef struct {
    Arena arena;
    Scene scene; // with its camera and lights filled in
    Mesh cloth;  // in its starting pose
    SimSpec physics;
    int substeps;         // of a step
    DrawList looks;       // its first item is the cloth, which has no normals here
    bool default_camera;  // the scene gave it no position and no keyframes
    uint64_t assets_hash; // of what the files that the scene names hold; 0 if it names none
} World;

typedef struct Outline Outline;

// A default camera holds `view`, or with NULL the whole motion. Returns NULL if the scene has
// faults, or memory ran out.
World *world_create(const SceneSource *source, const Outline *view, Report *report);
void world_destroy(World *world);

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
