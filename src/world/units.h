// Warns of files whose units, axes or origin do not fit the scene.
#pragma once

#include "world/mesh_import.h"
#include "world/world.h"

// These warn of a mesh of an unlikely size, and of a placed cache that does not fit its placed
// mesh. Their messages start with `name`.
void units_check_mesh(const RepairedMesh *repaired, const MeshImport *import, const char *name,
                      Report *report);
void units_check_cache(const VertexCache *cache, const RepairedMesh *repaired, const char *name,
                       Report *report);

// Warns of a scaled mesh that is out of all proportion to the rest of the scene.
void units_check_proportions(const World *world, Report *report);
