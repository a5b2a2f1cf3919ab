// Plays a mesh collider's vertex cache or glTF animation, as its scene keys say.
#pragma once

#include "world/assets.h"
#include "world/mesh_import.h"
#include "world/world.h"

// Gives the core its mesh and its deformation. Check the arena afterwards.
void playback_describe(AnimatedMesh *core, const MeshFile *file, const MeshImport *import,
                       const SceneCollider *from, double fps, Assets *assets);
