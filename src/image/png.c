// PNG encoding: stb_image_write, with ISA-L in place of its deflate and CRC.
#include "image/image.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { FILTER_UP = 2 };

typedef struct {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
} Deflater;

// Compresses the rows into `room` bytes. Returns NULL if memory ran out, or the result needs more
// room.
static unsigned char *deflate_into(uint32_t room, unsigned char *rows, int size,
                                   int *deflated_size) {
    unsigned char *deflated = malloc(room);
    Deflater *deflater = malloc(sizeof *deflater);
    bool ok = deflated && deflater;
    if (ok) {
        struct isal_zstream *stream = &deflater->stream;
        isal_deflate_stateless_init(stream);
        stream->level = 1;
        stream->level_buf = deflater->tables;
        stream->level_buf_size = sizeof deflater->tables;
        stream->gzip_flag = IGZIP_ZLIB;
        stream->end_of_stream = 1;
        stream->next_in = rows;
        stream->avail_in = (uint32_t)size;
        stream->next_out = deflated;
        stream->avail_out = room;
        ok = isal_deflate_stateless(stream) == COMP_OK;
        *deflated_size = (int)stream->total_out;
    }
    free(deflater);
    if (ok)
        return deflated;
    free(deflated);
    return NULL;
}

// A buffer of half the input's size is nearly always enough, and is tried first. With the full
// size, malloc would hand the memory back to the system after every frame, and page faults would
// take a third of the time.
static unsigned char *deflate_rows(unsigned char *rows, int size, int *deflated_size) {
    unsigned char *deflated = deflate_into((uint32_t)size / 2, rows, size, deflated_size);
    return deflated ? deflated
                    : deflate_into((uint32_t)size + (uint32_t)size / 1000 + 1024, rows, size,
                                   deflated_size);
}

#define STBIW_ZLIB_COMPRESS(rows, size, deflated_size, quality)                                    \
    ((void)(quality), deflate_rows(rows, size, deflated_size))
#define STBIW_CRC32(data, size) crc32_gzip_refl(0, data, (uint64_t)(size))
#define STBIW_ASSERT(condition) // a library must not exit
#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#pragma GCC diagnostic ignored "-Wunused-function" // declared, but configured away
#include <stb_image_write.h>

// Trying all five filters on each row takes ten times as long, for files that are hardly smaller.
static void choose_filter(void) { stbi_write_force_png_filter = FILTER_UP; }

Bytes image_encode_png(const Image *image) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_filter);
    int size = 0;
    unsigned char *data = stbi_write_png_to_mem(image->pixels, 0, image->width, image->height,
                                                image->channels, &size);
    return (Bytes){(char *)data, (size_t)size};
}

Bytes image_add_png_comment(Bytes png, const char *comment) {
    static const char start[] = "tEXtComment"; // with its NUL
    enum { END_CHUNK = 12 };
    int length = (int)(sizeof start - 4 + strlen(comment));
    unsigned char *data = png.data ? realloc(png.data, png.size + 12 + (size_t)length) : NULL;
    if (!data) {
        free(png.data);
        return (Bytes){0};
    }
    unsigned char *next = data + png.size - END_CHUNK;
    memmove(next + 12 + length, next, END_CHUNK);
    stbiw__wp32(next, length);
    next = mempcpy(mempcpy(next, start, sizeof start), comment, strlen(comment));
    stbiw__wpcrc(&next, length);
    return (Bytes){(char *)data, png.size + 12 + (size_t)length};
}
