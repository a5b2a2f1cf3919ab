// NumPy's .npy format.
#pragma once

#include "base/file.h"

#include <stdio.h>

// The header has one size for any shape, so it can be written again once the length is known.
enum { NPY_HEADER_BYTES = 128 };

// `type` is NumPy's code, such as "<f4". The data follow in C order.
void npy_write_header(FILE *file, const char *type, const int *shape, int dimensions);

// Writes data after a header, in a new file. Blocks of zeros are left as holes, which take neither
// time nor disk.
void npy_write_sparse(FILE *file, Bytes data);

// What follows the header of a file; nothing if it is not one.
Bytes npy_data(Bytes file);
