// One frame, on its way to its files.
#pragma once

#include "base/vec.h"
#include "image/image.h"
#include "render/pass_images.h"
#include "store/frame_log.h"

typedef struct {
    int number;
    FrameRecord row;
    Float3 *positions;    // of the cloth
    const Image *image;   // NULL if the run has neither pictures nor a video
    const Passes *passes; // NULL if the run has none
    Bytes png, mask_png;  // set by frame_encode
} Frame;

// Hashes the image and the passes, and compresses the PNG files in memory. This is the slow part of
// writing a frame, and several threads may do it at once. Returns false if memory ran out.
bool frame_encode(Frame *frame, bool with_picture);
void frame_free_encoded(Frame *frame);
