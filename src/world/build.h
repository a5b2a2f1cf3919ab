// The steps of world_create, in order. Those that return bool return false if memory ran out; the
// scene's faults go to the report.
#pragma once

#include "world/assets.h"
#include "world/framing.h"

// Fills in the cloths of `physics`, but for the shapes of grids and all that depends on shapes.
// Large grids are then still cheap to refuse.
bool cloths_describe(World *world, Assets *assets);

// Fills in the colliders of `physics`, and `collider_sources`.
bool colliders_describe(World *world, Assets *assets);

// Loads every image that the scene names, so that each unreadable one is reported.
void materials_load_assets(const Scene *scene, Assets *assets);

// Fills in the rest of the cloths, and `cloth`.
bool cloths_place(World *world, Report *report);

// Warns of a scaled mesh that is out of all proportion to the rest of the scene.
void units_check_proportions(const World *world, Report *report);

// These warn of cloth that starts inside a collider, and of threats to surface contact.
void colliders_check_start(const World *world, Report *report);
bool crossings_check_start(const World *world, Report *report);

// Fills in what the scene leaves out of its camera and lights.
bool staging_complete(World *world, const FramingPoints *own, const Framing *framing,
                      Report *report);

// Fills in `draw_list` and `animations`.
bool draw_list_build(World *world, const FramingPoints *framing_points, Assets *assets);

// Their helpers follow.

// Fills in a placed cloth's pins and handles.
bool pins_choose(ClothDef *cloth, const SceneCloth *from, const char *path, Arena *arena,
                 Report *report);

// A mesh file, and where it goes.
typedef struct {
    const char *key; // of the object that names it
    const char *file;
    double scale; // NaN for 1
    Transform frame;
} MeshImport;

// Each is NULL, or has no poses, if the file is bad or the arena has failed.
RepairedMesh *meshes_load(Assets *assets, const MeshImport *import);
VertexCache meshes_load_cache(Assets *assets, const MeshImport *import, const SceneCollider *from,
                              const RepairedMesh *repaired);

// These warn of a mesh that seems to be in other units, and of a placed cache that does not fit its
// placed mesh. Messages start with `name`.
void units_check_mesh(const RepairedMesh *repaired, const MeshImport *import, const char *name,
                      Report *report);
void units_check_cache(const VertexCache *cache, const RepairedMesh *repaired, const char *name,
                       Report *report);

static inline Track track_of(const SceneMotion *motion, Vec3 default_pivot) {
    return (Track){motion->keyframes.items, motion->keyframes.count,
                   is_given(motion->pivot) ? motion->pivot : default_pivot};
}

// When a cloth's pins last move or let go, in seconds.
double cloth_last_event(const ClothDef *cloth);

// Metres across a cloth.
double cloth_size(const ClothDef *cloth);

// The side of a plane that all cloth starts on: 1 in front, -1 behind, 0 both or neither.
int colliders_side_of(const World *world, const Collider *plane);

// Fills in the materials of a cloth's item. With `inside_out`, its triangles face away from its
// front.
void materials_make_cloth(DrawItem *item, const SceneMaterial *from, const char *default_shader,
                          bool inside_out, Assets *assets);
Material materials_make_solid(const SceneMaterial *from, const char *default_shader,
                              Assets *assets);
Float3 materials_decode_color(Vec3 color, bool srgb);
