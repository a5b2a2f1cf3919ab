// Checks the structure of an image file for damage that stb_image lets pass. That library fills a
// truncated BMP or TGA with whatever is in memory, hangs on a truncated HDR, and checks no PNG's
// CRC.
#pragma once

#include "base/file.h"

typedef enum { FORMAT_PNG, FORMAT_JPEG, FORMAT_BMP, FORMAT_HDR, FORMAT_TGA } ImageFormat;

// Tells the format from the first bytes. A TGA has no signature, so any other file is taken for
// one.
ImageFormat container_format(Bytes file);

// Whether the file is a BMP with run-length compression, which stb_image does not read.
bool container_is_packed_bmp(Bytes file);

// Returns how the file is damaged, or NULL if it is whole. The size is the one in its header.
const char *container_find_damage(Bytes file, int width, int height);

// The EXIF orientation of a JPEG or PNG, from 1 to 8; 1 if it has none, and 0 if memory ran out.
int container_orientation(Bytes file);
