// A video, encoded by ffmpeg from frames that it gets through a pipe.
#pragma once

#include "base/report.h"

// Players want 4:2:0 chroma, which needs even sizes. Without the BT.709 matrix and its tags,
// colours shift. ffmpeg 7 and later take the tags from the frames, so the filter sets them too.
#define BT709                                                                                      \
    "scale=out_color_matrix=bt709,setparams=colorspace=bt709:color_primaries=bt709:color_trc="     \
    "iec61966-2-1,format="
#define COLOR_TAGS "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 "

// Fails unless the path's ending names a format, and ffmpeg is installed.
bool video_check(const char *path, Report *report);
