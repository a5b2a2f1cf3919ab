// PNG encoding with no compression. ISA-L's output may differ from one call to the next.
#include "image/image.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 65535, BLOCK_HEADER = 5, ZLIB_FRAMING = 6 };

// A zlib stream of stored blocks, or NULL if memory ran out.
static unsigned char *store_rows(const unsigned char *rows, int size, int *stored_size) {
    *stored_size = size + BLOCK_HEADER * ((size + BLOCK_BYTES - 1) / BLOCK_BYTES) + ZLIB_FRAMING;
    unsigned char *stored = malloc((size_t)*stored_size);
    if (!stored)
        return NULL;
    unsigned char *next = mempcpy(stored, (unsigned char[]){0x78, 0x01}, 2);
    for (int done = 0; done < size; done += BLOCK_BYTES) {
        uint16_t length = (uint16_t)(size - done < BLOCK_BYTES ? size - done : BLOCK_BYTES);
        *next++ = done + length == size;
        next = mempcpy(next, (uint16_t[]){length, (uint16_t)~length}, 2 * sizeof length);
        next = mempcpy(next, rows + done, length);
    }
    uint32_t checksum = __builtin_bswap32(isal_adler32(1, rows, (uint64_t)size));
    memcpy(next, &checksum, sizeof checksum);
    return stored;
}

#define STBIW_ZLIB_COMPRESS(rows, size, stored_size, quality)                                      \
    ((void)(quality), store_rows(rows, size, stored_size))
#define STBIW_ASSERT(condition) // a library must not exit
#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#pragma GCC diagnostic ignored "-Wunused-function" // declared, but configured away
#include <stb_image_write.h>

Bytes image_store_png(const Image *image) {
    int size = 0;
    unsigned char *data = stbi_write_png_to_mem(image->pixels, 0, image->width, image->height,
                                                image->channels, &size);
    return (Bytes){(char *)data, (size_t)size};
}
