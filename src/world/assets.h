// The files that a scene names: its images, each loaded once, and a hash of all that they hold.
#pragma once

#include "render/texture.h"

// Set the first four members and leave the rest at zero.
typedef struct {
    Arena *arena;
    Report *report;
    const char *folder; // that relative paths start from
    bool srgb;
    struct Asset *loaded;
    float *linear;     // by 16-bit level; 0 until first used
    int mesh_vertices; // loaded so far
    uint64_t hash;     // of all that was loaded, however its files were encoded
} Assets;

// A path of the scene, from the current folder. NULL if memory ran out.
const char *assets_path(Assets *assets, const char *path);

// Adds to the hash.
void assets_note(Assets *assets, const void *content, size_t size);

// With no path, each gives the built-in one. `key` is for messages. Each returns NULL if the file
// is bad, which it reports once, or if the arena has failed.
const Texture *assets_texture(Assets *assets, const char *path, const char *key);
const HeightMap *assets_height_map(Assets *assets, const char *path, const char *key);
const Texture *assets_environment(Assets *assets, const char *path, const char *key);
