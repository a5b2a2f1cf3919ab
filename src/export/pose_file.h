// A file with a header and then the cloth's positions at each frame, as positions.npy and cloth.pc2
// have. It keeps its hidden name until the run ends, when the header gets the frame count.
#pragma once

#include "base/vec.h"
#include "store/atomic_file.h"

typedef struct {
    const char *name;
    off_t header_bytes;
    void (*write_header)(FILE *stream, int point_count, int frames);
    int point_count;
    AtomicFile file; // starts as zeros
} PoseFile;

static inline size_t pose_file_pose_bytes(const PoseFile *poses) {
    return (size_t)poses->point_count * sizeof(Float3);
}

static inline off_t pose_file_offset(const PoseFile *poses, int frame) {
    return poses->header_bytes + frame * (off_t)pose_file_pose_bytes(poses);
}

// Starts the file, or continues it after the frames that a resumed run keeps.
bool pose_file_open(PoseFile *poses, const Folder *folder, int kept_frames, Report *report);

bool pose_file_add(PoseFile *poses, const Float3 *positions, Report *report);

// Drops any pose past these frames, and commits the file. Does nothing if the file is not open.
void pose_file_close(PoseFile *poses, int frames, Report *report);
