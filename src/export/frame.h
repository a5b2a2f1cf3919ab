// One frame, on its way to its files.
#pragma once

#include "store/manifest.h"

typedef struct {
    int number;
    FrameRecord row;
    Float3 *positions;
    const Image *image;   // NULL if the run paints nothing
    const Passes *passes; // NULL if it has none
    Bytes png, mask_png;
} Frame;

// Hashes its image and passes, and makes its PNG files. False if memory ran out.
bool frame_encode(Frame *frame, bool with_picture);
void frame_free_files(Frame *frame);

void frame_write_pass(const Frame *frame, PassKind kind, FILE *file);
