// A video, encoded by ffmpeg from frames that it gets through a pipe.
#pragma once

#include "world/world.h"

// Players want 4:2:0, which wants even sizes; and without the matrix and its tags, colours shift.
// ffmpeg 7 and later take the tags from the frames, so the filter sets them too.
#define BT709                                                                                      \
    "scale=out_color_matrix=bt709,setparams=colorspace=bt709:color_primaries=bt709:color_trc="     \
    "iec61966-2-1,format="
#define COLOR_TAGS "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 "

typedef struct Video Video;

// Whether the file's ending names a format, and ffmpeg is installed.
bool video_check(const char *path, Report *report);

// NULL on failure.
Video *video_start(const char *path, const World *world, Report *report);

// Returns false once ffmpeg has stopped; video_finish says why.
bool video_add(Video *video, const Image *image);

// Makes video_finish drop the video, and leave any earlier one.
void video_abandon(Video *video);

// Gives the file its name if it has frames and ffmpeg succeeded, and frees the video.
void video_finish(Video *video, Report *report);
