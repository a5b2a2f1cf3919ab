// Describes a world in glTF: its objects with their motion and materials, its lights and camera.
#pragma once

#include "export/glb_mesh.h"
#include "formats/glb_writer.h"

typedef struct {
    const World *world;
    GlbMesh *meshes;     // by object
    const double *times; // s, by frame
    int frames;
    // The cloths' morph targets are the first accessors: two for each cloth, frame after frame.
} GlbScene;

// Adds a morph target's two accessors.
void glb_add_target(GlbWriter *writer, const GlbMesh *mesh, const Float3 *target);

// Adds all the rest. Returns false if memory ran out.
bool glb_add_scene(GlbWriter *writer, const GlbScene *scene);
