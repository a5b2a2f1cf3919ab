#include "batch/npy.h"

void npy_write_header(FILE *file, const char *type, const int *shape, int dimensions) {
    static const unsigned char start[] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - 10, 0};
    fwrite(start, 1, sizeof start, file);
    int length = (int)sizeof start +
                 fprintf(file, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
    for (int i = 0; i < dimensions; i++)
        length += fprintf(file, "%d, ", shape[i]);
    fprintf(file, "%-*s\n", NPY_HEADER_BYTES - length - 1, ")}");
}
