// Labels, in DejaVu Sans.
#pragma once

#include "image/image.h"

// Centres one line of dark text in a part of the image. Text that is too wide is made smaller, and
// past some point ends in dots. Returns false if memory ran out.
bool text_draw(Image *image, PixelRect place, const char *text);
