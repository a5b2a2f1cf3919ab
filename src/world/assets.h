// The files that a scene names: its images, each loaded once, and a hash of all that they hold.
#pragma once

#include "formats/model.h"
#include "render/texture.h"
#include "scene/source.h"

static const Float3 WHITE = {1, 1, 1};

// Set the first four members and leave the rest at zero.
typedef struct {
    Arena *arena;
    Report *report;
    const SceneSource *source;
    bool srgb;
    struct Asset *loaded;
    float *linear;     // by 16-bit level; 0 until first used
    int mesh_vertices; // loaded so far
    uint64_t hash;     // of all that was loaded, however its files were encoded
} Assets;

// Reads a file into `arena`, given its path from the current folder. `key` says what asked for it.
// Returns what messages about the file start with, or NULL on failure.
const char *assets_read(Assets *assets, const char *key, const char *path, size_t limit,
                        Arena *arena, Bytes *bytes);

// Adds to the hash.
void assets_note(Assets *assets, const void *content, size_t size);

// Each takes a path as the scene has it. With none, each gives the built-in one. `key` is for
// messages. Each returns NULL if the file is bad, which it reports once, or if the arena has
// failed. A texture is laid over `backing`, a colour in the space of the lighting.
const Texture *assets_texture(Assets *assets, const char *path, Float3 backing, const char *key);
const HeightMap *assets_height_map(Assets *assets, const char *path, const char *key);
const Texture *assets_environment(Assets *assets, const char *path, const char *key);

// A model's own image, without its transparency. One whose file is missing gives a warning.
const Texture *assets_model_texture(Assets *assets, const ModelImage *image);
