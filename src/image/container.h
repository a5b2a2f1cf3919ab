// Checks the structure of an image file for what stb_image lets pass: it fills a BMP or TGA that is
// cut short with whatever is in memory, hangs on such an HDR, and checks no PNG's CRC.
#pragma once

#include "base/file.h"

typedef enum { FORMAT_PNG, FORMAT_JPEG, FORMAT_BMP, FORMAT_HDR, FORMAT_TGA } ImageFormat;

// By its first bytes. A TGA has no mark, so any other file is taken for one.
ImageFormat container_format(Bytes file);

// Whether it is a BMP with run-length compression, which stb_image does not read.
bool container_is_packed_bmp(Bytes file);

// Why a file whose header gives this size is damaged; or NULL.
const char *container_find_damage(Bytes file, int width, int height);

// The EXIF orientation of a JPEG or PNG, from 1 to 8; 1 if it has none, and 0 if memory ran out.
int container_orientation(Bytes file);
