// PNG encoding with no compression. ISA-L's output may differ from one call to the next.
#include "image/image.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

// In bytes. Each row is one stored block of the zlib stream, which the widest RGB row fits in.
enum { FILE_FRAMING = 63, ROW_FRAMING = 6 };

static uint8_t *put_word(uint8_t *next, uint32_t word) {
    return mempcpy(next, &(uint32_t){__builtin_bswap32(word)}, sizeof word);
}

// Gives a chunk its length, before its type, and its checksum. Returns where the next type goes.
static uint8_t *close_chunk(uint8_t *type, uint8_t *end) {
    put_word(type - 4, (uint32_t)(end - type - 4));
    return put_word(end, crc32_gzip_refl(0, type, (uint64_t)(end - type))) + 4;
}

static uint8_t *put_rows(uint8_t *next, const Image *image) {
    size_t row_bytes = 3 * (size_t)image->width;
    uint16_t length = (uint16_t)(row_bytes + 1); // with the filter, which is none
    uint32_t checksum = 1;
    next = mempcpy(next, (uint8_t[]){0x78, 0x01}, 2);
    for (int y = 0; y < image->height; y++, next += length) {
        *next++ = y == image->height - 1;
        next = mempcpy(next, (uint16_t[]){length, (uint16_t)~length}, 2 * sizeof length);
        memcpy(next + 1, image->pixels + (size_t)y * row_bytes, row_bytes);
        checksum = isal_adler32(checksum, next, length);
    }
    return put_word(next, checksum);
}

Bytes image_store_png(const Image *image) {
    size_t size = FILE_FRAMING + ROW_FRAMING * (size_t)image->height + image_size(image);
    uint8_t *data = calloc(size + 4, 1); // close_chunk points past the last chunk
    if (!data)
        return (Bytes){0};
    uint8_t *type = (uint8_t *)mempcpy(data, "\x89PNG\r\n\x1a\n", 8) + 4;
    uint8_t *next = put_word(mempcpy(type, "IHDR", 4), (uint32_t)image->width);
    next = put_word(next, (uint32_t)image->height);
    type = close_chunk(type, mempcpy(next, (uint8_t[]){8, 2, 0, 0, 0}, 5)); // 8-bit RGB
    type = close_chunk(type, put_rows(mempcpy(type, "IDAT", 4), image));
    close_chunk(type, mempcpy(type, "IEND", 4));
    return (Bytes){(char *)data, size};
}
