// The passes of one frame.
#pragma once

#include "base/file.h"
#include "render/pass_list.h"

typedef struct {
    int width, height;
    Bytes pixels[PASS_COUNT]; // in rows from the top; empty for a pass that is not wanted
} Passes;
