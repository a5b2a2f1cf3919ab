// A mesh file that a scene names, and where the scene places it.
#pragma once

#include "base/transform.h"
#include "scene/scene.h"

typedef struct {
    const char *key; // of the object that names the file
    const char *file;
    double scale; // NaN for 1
    Transform frame;
    SceneList parts;        // of names; it has no items if the whole file is wanted
    bool is_rigged;         // the file's own animation may move it
    bool is_sewn;           // its loose edges are stitches
    bool has_own_materials; // the scene does not replace them
    double edge_length;     // m, for a pattern; 0 if it may not be one
} MeshImport;
