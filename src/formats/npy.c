#include "formats/npy.h"

#include <string.h>

enum { BLOCK = 4096, LENGTH_AT = 8, TEXT_AT = 10 }; // bytes

void npy_write_header(FILE *file, const char *type, const int *shape, int dimensions) {
    static const unsigned char start[] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - TEXT_AT, 0};
    fwrite(start, 1, sizeof start, file);
    int length = (int)sizeof start +
                 fprintf(file, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
    for (int i = 0; i < dimensions; i++)
        length += fprintf(file, "%d, ", shape[i]);
    fprintf(file, "%-*s\n", NPY_HEADER_BYTES - length - 1, ")}");
}

void npy_write_sparse(FILE *file, Bytes data) {
    static const char zeros[BLOCK];
    size_t start = 0; // the first byte that is not written yet
    for (size_t at = BLOCK - NPY_HEADER_BYTES; at + BLOCK < data.size; at += BLOCK) {
        if (memcmp(data.data + at, zeros, BLOCK) != 0)
            continue;
        if (at > start && fseeko(file, (off_t)(NPY_HEADER_BYTES + start), SEEK_SET) == 0)
            fwrite(data.data + start, 1, at - start, file);
        start = at + BLOCK;
    }
    if (fseeko(file, (off_t)(NPY_HEADER_BYTES + start), SEEK_SET) == 0)
        fwrite(data.data + start, 1, data.size - start, file);
}

Bytes npy_data(Bytes file) {
    uint16_t length = 0;
    if (file.size >= TEXT_AT)
        memcpy(&length, file.data + LENGTH_AT, sizeof length);
    size_t header = TEXT_AT + (size_t)length;
    return header <= file.size ? (Bytes){file.data + header, file.size - header} : (Bytes){0};
}
