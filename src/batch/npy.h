// NumPy's .npy format.
#pragma once

#include <stdio.h>

// The header has one size for any shape, so it can be written again once the length is known.
enum { NPY_HEADER_BYTES = 128 };

// `type` is NumPy's code, such as "<f4". The data follow in C order.
void npy_write_header(FILE *file, const char *type, const int *shape, int dimensions);
