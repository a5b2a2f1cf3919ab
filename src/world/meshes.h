// Loads, places and repairs the meshes and vertex caches that a scene names.
#pragma once

#include "world/assets.h"
#include "world/mesh_import.h"
#include "world/world.h"

// The result is NULL, or has no poses, if the file is bad or the arena has failed.
MeshFile *meshes_load(Assets *assets, const MeshImport *import);
VertexCache meshes_load_cache(Assets *assets, const MeshImport *import, const SceneCollider *from,
                              const MeshFile *file);
