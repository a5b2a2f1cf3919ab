// A scene, read and checked. fields.c has each member's meaning, range and default.
// An optional number that was left out is NaN, and an optional name or path is NULL.
#pragma once

#include "animation/track.h"
#include "base/arena.h"
#include "base/short_string.h"
#include "base/vec.h"
#include "formats/json_writer.h"
#include "scene/source.h"

enum { MAX_POINTS = 4194304, SCENE_MAX_MESHES = 32, SCENE_MAX_LIGHTS = 64, SCENE_MAX_SIDE = 16384 };

typedef struct {
    void *items; // NULL if the list was left out
    int count;
} SceneList;

typedef struct {
    const char *shader;
    Vec3 color;
    double ambient, diffuse, specular, shininess;
    const char *texture, *height_map;
    double height_scale, normal_scale;
    double uv_scale[2];
    double sheen, translucency;
    Vec3 back_color;
    const char *back_texture;
} SceneMaterial;

typedef struct {
    SceneList keyframes; // of Keyframe, in order of time
    Vec3 pivot;
} SceneMotion;

typedef struct {
    bool is_pair; // only the next two count
    int column, row;
    Bounds box;
    SceneList vertices; // of int32_t
    SceneMotion motion;
    double release;
} ScenePin;

typedef struct {
    const char *preset;
    double density, stretch[2], shear, bend;
} SceneFabric;

typedef struct {
    const char *file;
    double scale;
    SceneFabric *fabric; // NULL for springs
    double width, height;
    int num_width_points, num_height_points;
    double thickness;
    int orientation;
    double damping, density, ks;
    bool enable_structural, enable_shearing, enable_bending;
    SceneList pinned; // of ScenePin; the pairs are all inside the grid
    const char *self_collision;
    double friction;
    Vec3 translate, rotate;
    SceneMaterial material;
} SceneCloth;

// Each shape has keys for only some of these.
typedef struct {
    Vec3 origin, point, center, translate;
    Vec3 normal, rotate;
    Vec3 start, end, half_extents;
    double radius, scale;
    const char *file, *cache;
    double cache_fps;
    double friction;
    SceneMotion motion;
    SceneMaterial material;
} SceneCollider;

// In the order that they are drawn in.
typedef enum {
    SHAPE_SPHERE,
    SHAPE_BOX,
    SHAPE_CAPSULE,
    SHAPE_MESH,
    SHAPE_PLANE,
    SHAPE_COUNT
} SceneShape;

typedef struct {
    Vec3 velocity;
    double gustiness, air_density;
} SceneWind;

typedef struct {
    double fps;
    int steps_per_frame;
    double seconds;
    Vec3 gravity;
    int seed;
} SceneSimulation;

typedef struct {
    double time;
    Vec3 position, target;
    double fov;
} SceneKeyframe;

typedef struct {
    Vec3 position, target, up;
    double fov;
    double orbit;
    SceneList keyframes; // of SceneKeyframe, in order of time
} SceneCamera;

typedef struct {
    Vec3 position, direction; // one or the other
    Vec3 intensity;
    bool shadows;
} SceneLight;

typedef struct {
    Vec3 color;
    const char *name; // or NULL, for the colour
} SceneBackground;

typedef struct {
    int width, height, samples;
    const char *shader;
    SceneBackground background;
    bool shadows;
    Vec3 sky, ground;
    const char *environment;
    bool srgb;
    int sphere_latitudes, sphere_longitudes;
} SceneRender;

typedef struct {
    const char *schema;
    SceneList cloth;                  // of SceneCloth; never empty
    SceneList colliders[SHAPE_COUNT]; // of SceneCollider
    SceneWind wind;
    SceneSimulation simulation;
    SceneCamera camera;
    SceneList lights; // of SceneLight
    SceneRender render;
} Scene;

static inline bool is_given(Vec3 optional) { return !isnan(optional.x); }

static inline SceneCloth *scene_cloth(const Scene *scene, int index) {
    return (SceneCloth *)scene->cloth.items + index;
}

static inline SceneCollider *scene_collider(const Scene *scene, SceneShape shape, int index) {
    return (SceneCollider *)scene->colliders[shape].items + index;
}

const char *scene_shape_name(SceneShape shape);

// Paths for messages, such as "cloth.1"; or just "cloth" if there is one.
ShortString scene_cloth_path(const Scene *scene, int index);
ShortString scene_collider_path(const Scene *scene, SceneShape shape, int index);

// Reports every fault that it finds. A bad value gets its default, so that the caller can go on to
// look for faults of its own, unless the arena has failed.
void scene_read(Scene *scene, const SceneSource *source, Arena *arena, Report *report);

// Calls `visit` with the path of each file or folder that a run of the scene reads.
typedef void PathVisitor(void *context, const char *path);
void scene_visit_paths(const Scene *scene, PathVisitor *visit, void *context);

// Writes JSON that reads back as the same scene. With `portable`, an absolute path is cut down to
// its last name.
void scene_write(const Scene *scene, bool portable, JsonWriter *writer);

// What scene_write writes with `portable`, as a tree. NULL if memory ran out.
Json *scene_to_json(const Scene *scene);

// The first differences between two scenes that could change a frame, such as "cloth.ks was 5000
// and is 500"; or nothing. A key that one of them lacks counts as its default, so that scenes which
// earlier versions recorded still match. Returns false if memory ran out.
bool scene_difference(const Json *before, const Json *after, ShortString *difference);

// Whether each step of a path, such as sphere.1.origin, is a known key or an item number.
bool scene_knows_path(const char *path);

// Whether it leads to a key that takes only whole numbers.
bool scene_wants_integer(const char *path);

// Every key, as JSON Schema and as a Markdown page.
void scene_write_schema(FILE *file);
void scene_write_reference(FILE *file);
