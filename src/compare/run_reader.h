// One side of a comparison: a run's folder, or what is kept of one, or a single image.
#pragma once

#include "store/manifest.h"

typedef struct {
    const char *path;
    bool is_image;
    Folder folder;
    Json *record; // run.json; NULL if there is none of ours
    FrameLog table;
    int *pictures; // the frames that have a file, rising
    int picture_count;
    ShortString fault; // why it fails whatever its frames are, to follow its path; or empty
} RunReader;

// Close it afterwards, whatever the result. A path that does not exist gives an empty side if
// `may_be_missing`, and otherwise fails.
bool side_open(RunReader *side, const char *path, bool may_be_missing, Arena *arena,
               Report *report);
void side_close(RunReader *side);

bool side_has_picture(const RunReader *side, int frame);

// Whether it has pictures, or their hashes.
bool side_is_drawn(const RunReader *side);

// NULL if it has none.
const FrameRecord *side_row(const RunReader *side, int frame);

// Its first frame after this one, with a row or a picture; or -1.
int side_next_frame(const RunReader *side, int frame);

bool side_has_file(const RunReader *side, FrameFile kind, int frame);

// NULL if it has none that can be read.
Json *side_read_cameras(const RunReader *side, Report *report);

// The hash of what a pass's file holds, as frames.csv has it. False if it cannot be read.
bool side_hash_pass(const RunReader *side, PassKind kind, int frame, uint64_t *hash,
                    Report *report);

// In RGBA. Free the pixels with free().
bool side_load_picture(const RunReader *side, int frame, DeepImage *image, Report *report);
