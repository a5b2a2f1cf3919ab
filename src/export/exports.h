// The geometry files of a run, but for each frame's OBJ, which is published with its picture.
#pragma once

#include "store/atomic_file.h"
#include "store/manifest.h"

// A file that gains a pose with each frame. It stays a draft until the run ends.
typedef struct {
    const char *name;
    off_t header_bytes;
    int point_count;
    AtomicFile draft;
} PoseFile;

enum { POSES_NPY, POSES_PC2, POSE_FILES };

// Starts as all zeros.
typedef struct {
    Arena arena;
    const World *world;
    PoseFile files[POSE_FILES]; // one that is not wanted has no name
    int32_t *faced;             // the vertices that polygons use, which are all that Blender keeps
    Float3 *faced_positions;
    Bytes faces; // the text that follows the vertices of a frame's OBJ
} Exports;

// Changes no file. Free it afterwards, whatever the result.
bool exports_prepare(Exports *exports, const World *world, unsigned kinds, Report *report);
void exports_free(Exports *exports);

// Writes the files that never change, and opens the others after their first frames.
bool exports_open(Exports *exports, const Folder *folder, int frames, bool resumed, Report *report);

bool exports_add_pose(Exports *exports, const Float3 *positions, Report *report);
void exports_write_obj(const Exports *exports, const Float3 *positions, FILE *file);

// Drops any pose past these frames, and publishes the files.
void exports_close(Exports *exports, int frames, Report *report);

static inline size_t pose_bytes(const PoseFile *file) {
    return (size_t)file->point_count * sizeof(Float3);
}

static inline off_t pose_offset(const PoseFile *file, int frame) {
    return file->header_bytes + frame * (off_t)pose_bytes(file);
}
