#include "image/container.h"

#include <errno.h>
#include <isa-l/crc.h>
#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

static const char CUT_SHORT[] = "it is cut short";

// These readers give zeros past the file's end.
static size_t byte_at(Bytes file, size_t at) {
    return at < file.size ? (unsigned char)file.data[at] : 0;
}
static size_t little_16(Bytes file, size_t at) {
    return byte_at(file, at) | byte_at(file, at + 1) << 8;
}
static size_t little_32(Bytes file, size_t at) {
    return little_16(file, at) | little_16(file, at + 2) << 16;
}
static size_t big_32(Bytes file, size_t at) {
    return __builtin_bswap32((uint32_t)little_32(file, at));
}

static bool has_text(Bytes file, size_t at, const char *text) {
    return at + strlen(text) <= file.size && memcmp(file.data + at, text, strlen(text)) == 0;
}

ImageFormat container_format(Bytes file) {
    return has_text(file, 0, "\x89PNG")    ? FORMAT_PNG
           : has_text(file, 0, "\xff\xd8") ? FORMAT_JPEG
           : has_text(file, 0, "BM")       ? FORMAT_BMP
           : has_text(file, 0, "#?")       ? FORMAT_HDR
                                           : FORMAT_TGA;
}

// A chunk is its data's length, its type, its data, and a CRC of the type and the data.
enum { PNG_FIRST_CHUNK = 8, PNG_CHUNK_OVERHEAD = 12 };

static size_t next_chunk(Bytes png, size_t at) { return at + PNG_CHUNK_OVERHEAD + big_32(png, at); }

static const char *find_png_damage(Bytes png) {
    for (size_t at = PNG_FIRST_CHUNK; !has_text(png, at + 4, "IEND"); at = next_chunk(png, at)) {
        size_t end = next_chunk(png, at);
        if (end > png.size)
            return CUT_SHORT;
        bool is_critical = !(byte_at(png, at + 4) & 0x20);
        if (is_critical && crc32_gzip_refl(0, (unsigned char *)png.data + at + 4, end - at - 8) !=
                               big_32(png, end - 4))
            return "a checksum is wrong";
    }
    return NULL;
}

enum { BMP_CORE_HEADER = 12 }; // bytes; the oldest header, with 16-bit sizes and no compression

bool container_is_packed_bmp(Bytes file) {
    return container_format(file) == FORMAT_BMP && little_32(file, 14) != BMP_CORE_HEADER &&
           (little_32(file, 30) == 1 || little_32(file, 30) == 2);
}

// BMP rows are padded to 4 bytes, though some writers leave the last one unpadded.
static size_t bmp_end(Bytes bmp, size_t width, size_t height) {
    size_t row_bits = width * little_16(bmp, little_32(bmp, 14) == BMP_CORE_HEADER ? 24 : 28);
    return little_32(bmp, 10) + (row_bits + 31) / 32 * 4 * (height - 1) + (row_bits + 7) / 8;
}

static size_t tga_end(Bytes tga, size_t pixels) {
    size_t palette_bytes = byte_at(tga, 1) ? little_16(tga, 5) * ((byte_at(tga, 7) + 7) / 8) : 0;
    size_t at = 18 + byte_at(tga, 0) + palette_bytes;
    size_t pixel_bytes = (byte_at(tga, 16) + 7) / 8;
    if (!(byte_at(tga, 2) & 8))
        return at + pixels * pixel_bytes;
    // Each run-length packet repeats one pixel, or lists several.
    for (size_t done = 0; done < pixels && at <= tga.size;) {
        size_t count = (byte_at(tga, at) & 127) + 1;
        at += 1 + (byte_at(tga, at) & 128 ? 1 : count) * pixel_bytes;
        done += count;
    }
    return at;
}

// An HDR header ends with an empty line and a line with the size. A run-length row starts with the
// bytes 2 and 2, and has the runs of each of its four channels in turn.
static size_t hdr_end(Bytes hdr, size_t width, size_t height) {
    const char *blank = memmem(hdr.data, hdr.size, "\n\n", 2);
    const char *last =
        blank ? memchr(blank + 2, '\n', hdr.size - (size_t)(blank + 2 - hdr.data)) : NULL;
    size_t at = last ? (size_t)(last + 1 - hdr.data) : hdr.size;
    for (size_t row = 0; row < height && at <= hdr.size; row++) {
        if (width < 8 || little_16(hdr, at) != 0x0202 || byte_at(hdr, at + 2) & 128)
            return at + 4 * width * height; // stb_image reads a whole plain picture from here
        at += 4;
        for (size_t done = 0; done < 4 * width && at <= hdr.size;) {
            size_t count = byte_at(hdr, at);
            at += count > 128 ? 2 : 1 + count;
            done += count > 128 ? count - 128 : count;
        }
    }
    return at;
}

const char *container_find_damage(Bytes file, int width, int height) {
    ImageFormat format = container_format(file);
    size_t columns = (size_t)width;
    size_t rows = (size_t)height;
    size_t end = format == FORMAT_BMP   ? bmp_end(file, columns, rows)
                 : format == FORMAT_TGA ? tga_end(file, columns * rows)
                 : format == FORMAT_HDR ? hdr_end(file, columns, rows)
                                        : 0;
    return end > file.size ? CUT_SHORT : format == FORMAT_PNG ? find_png_damage(file) : NULL;
}

// libexif takes a JPEG, or the bytes "Exif\0\0" followed by the tags.
static int read_orientation(const char *data, size_t size) {
    errno = 0;
    ExifData *exif = exif_data_new_from_data((const unsigned char *)data, (unsigned)size);
    const ExifEntry *entry =
        exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
    int orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
                          ? exif_get_short(entry->data, exif_data_get_byte_order(exif))
                          : 1;
    bool out_of_memory = !exif || errno == ENOMEM;
    exif_data_unref(exif);
    return out_of_memory ? 0 : orientation >= 1 && orientation <= 8 ? orientation : 1;
}

int container_orientation(Bytes file) {
    static const char mark[6] = "Exif";
    if (container_format(file) == FORMAT_JPEG)
        return read_orientation(file.data, file.size);
    for (size_t at = PNG_FIRST_CHUNK;
         container_format(file) == FORMAT_PNG && next_chunk(file, at) <= file.size;
         at = next_chunk(file, at)) {
        if (!has_text(file, at + 4, "eXIf"))
            continue;
        size_t length = big_32(file, at);
        char *tags = malloc(sizeof mark + length);
        if (tags)
            memcpy(mempcpy(tags, mark, sizeof mark), file.data + at + 8, length);
        int orientation = tags ? read_orientation(tags, sizeof mark + length) : 0;
        free(tags);
        return orientation;
    }
    return 1;
}
