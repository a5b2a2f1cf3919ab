// NumPy's .npy format.
#pragma once

#include "base/file.h"

#include <stdio.h>

// The header has one size for any shape, so it can be rewritten once the array's length is known.
enum { NPY_HEADER_BYTES = 128 };

// `type` is NumPy's code, such as "<f4". The data follow in C order.
void npy_write_header(FILE *file, const char *type, const int *shape, int dimensions);

// Writes data after a header, in a new file. Blocks of zeros are left as holes of a sparse file,
// which take neither time nor disk space.
void npy_write_sparse(FILE *file, Bytes data);

// Returns the data after the header, or no bytes if this is not a .npy file.
Bytes npy_data(Bytes file);
