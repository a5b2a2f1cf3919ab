// A mesh file that a scene names, and where the scene places it.
#pragma once

#include "base/transform.h"

typedef struct {
    const char *key; // of the object that names the file
    const char *file;
    double scale; // NaN for 1
    Transform frame;
} MeshImport;
