#include "formats/glb_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

static const char *const LIST_KEYS[GLB_LISTS] = {"accessors", "bufferViews", "cameras", "images",
                                                 "materials", "meshes",      "nodes",   "textures",
                                                 "lights",    "channels",    "samplers"};

void glb_writer_free(GlbWriter *writer) {
    for (GlbList list = 0; list < GLB_LISTS; list++)
        ARRAY_FREE(&writer->texts[list]);
}

static void append(GlbWriter *writer, GlbList list, const char *format, va_list arguments) {
    char text[512]; // the pieces hold only numbers and our own names
    int length = writer->file ? 0 : vsnprintf(text, sizeof text, format, arguments);
    if (length > 0 && ARRAY_RESERVE(&writer->texts[list], length)) {
        memcpy(writer->texts[list].items + writer->texts[list].count, text, (size_t)length);
        writer->texts[list].count += length;
    }
}

void glb_append(GlbWriter *writer, GlbList list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(writer, list, format, arguments);
    va_end(arguments);
}

int glb_add(GlbWriter *writer, GlbList list, const char *format, ...) {
    if (writer->counts[list] > 0)
        glb_append(writer, list, ",");
    va_list arguments;
    va_start(arguments, format);
    append(writer, list, format, arguments);
    va_end(arguments);
    return writer->counts[list]++;
}

void glb_append_floats(GlbWriter *writer, GlbList list, const float *numbers, int count) {
    for (int i = 0; i < count; i++)
        glb_append(writer, list, "%c%.9g", i == 0 ? '[' : ',', numbers[i]);
    glb_append(writer, list, "]");
}

static size_t padding_after(uint64_t size) { return (size_t)(-size % 4); }

void glb_add_data(GlbWriter *writer, const void *data, size_t size) {
    if (writer->file) {
        fwrite(data, 1, size, writer->file);
        fwrite("\0\0", 1, padding_after(size), writer->file);
    }
    writer->size += size + padding_after(size);
}

int glb_add_view(GlbWriter *writer, const void *data, size_t size, GlbTarget target) {
    int view =
        glb_add(writer, GLB_BUFFER_VIEWS,
                "{\"buffer\":0,\"byteOffset\":%" PRIu64 ",\"byteLength\":%zu", writer->size, size);
    if (target != GLB_OTHER_DATA)
        glb_append(writer, GLB_BUFFER_VIEWS, ",\"target\":%d", target);
    glb_append(writer, GLB_BUFFER_VIEWS, "}");
    glb_add_data(writer, data, size);
    return view;
}

int glb_add_floats(GlbWriter *writer, const void *floats, int count, int width, GlbTarget target) {
    static const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4"};
    float low[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    float high[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    const float *next = floats;
    for (int i = 0; i < count && !writer->file; i++) {
        for (int k = 0; k < width; k++, next++) {
            low[k] = *next < low[k] ? *next : low[k];
            high[k] = *next > high[k] ? *next : high[k];
        }
    }
    int view = glb_add_view(writer, floats, (size_t)count * (size_t)width * sizeof(float), target);
    int accessor = glb_add(
        writer, GLB_ACCESSORS,
        "{\"bufferView\":%d,\"componentType\":%d,\"count\":%d,\"type\":\"%s\",\"min\":", view,
        GLTF_FLOAT, count, types[width]);
    glb_append_floats(writer, GLB_ACCESSORS, low, width);
    glb_append(writer, GLB_ACCESSORS, ",\"max\":");
    glb_append_floats(writer, GLB_ACCESSORS, high, width);
    glb_append(writer, GLB_ACCESSORS, "}");
    return accessor;
}

void glb_add_channel(GlbWriter *writer, int node, const char *path, int times, int values) {
    int sampler = glb_add(writer, GLB_SAMPLERS, "{\"input\":%d,\"output\":%d}", times, values);
    glb_add(writer, GLB_CHANNELS, "{\"sampler\":%d,\"target\":{\"node\":%d,\"path\":\"%s\"}}",
            sampler, node, path);
}

// glTF allows no empty list.
static void print_list(const GlbWriter *writer, GlbList list, const char *before, const char *after,
                       FILE *json) {
    if (writer->counts[list] > 0)
        fprintf(json, "%s\"%s\":[%.*s]%s", before, LIST_KEYS[list], writer->texts[list].count,
                writer->texts[list].items, after);
}

static void print_json(const GlbWriter *writer, const char *generator, FILE *json) {
    fprintf(json,
            "{\"asset\":{\"version\":\"2.0\",\"generator\":\"%s\"},\"buffers\":[{\"byteLength\":"
            "%" PRIu64 "}],\"scene\":0,\"scenes\":[{\"nodes\":",
            generator, writer->size);
    for (int i = 0; i < writer->counts[GLB_NODES]; i++)
        fprintf(json, "%c%d", i == 0 ? '[' : ',', i);
    fputs("]}]", json);
    for (GlbList list = 0; list < GLB_LIGHTS; list++)
        print_list(writer, list, ",", "", json);
    print_list(
        writer, GLB_LIGHTS,
        ",\"extensionsUsed\":[\"KHR_lights_punctual\"],\"extensions\":{\"KHR_lights_punctual\":{",
        "}}", json);
    print_list(writer, GLB_CHANNELS, ",\"animations\":[{\"name\":\"simulation\",", "", json);
    print_list(writer, GLB_SAMPLERS, ",", "}]", json);
    fputc('}', json);
    fprintf(json, "%*s", (int)padding_after((uint64_t)ftello(json)), "");
}

static void write_framing(Bytes json, uint32_t data_bytes, FILE *file) {
    uint32_t length = (uint32_t)json.size;
    fwrite((uint32_t[]){GLB_MAGIC, 2, GLB_FRAMING_BYTES + length + data_bytes, length, GLB_JSON},
           sizeof(uint32_t), 5, file);
    fwrite(json.data, 1, json.size, file);
    fwrite((uint32_t[]){data_bytes, GLB_BINARY}, sizeof(uint32_t), 2, file);
}

void glb_write_empty_start(FILE *file) { write_framing((Bytes){"", 0}, 0, file); }

int glb_write_start(GlbWriter *writer, const char *generator, FILE *file) {
    bool failed = false;
    for (GlbList list = 0; list < GLB_LISTS; list++)
        failed |= writer->texts[list].failed;
    Bytes json = {0};
    FILE *stream = failed ? NULL : open_memstream(&json.data, &json.size);
    if (stream) {
        print_json(writer, generator, stream);
        failed = ferror(stream);
        failed |= fclose(stream) != 0;
    }
    int error = failed || !json.data                                           ? ENOMEM
                : GLB_FRAMING_BYTES + json.size + writer->size > MAX_GLB_BYTES ? EFBIG
                                                                               : 0;
    if (!error)
        write_framing(json, (uint32_t)writer->size, file);
    free(json.data);
    glb_writer_free(writer);
    *writer = (GlbWriter){.file = file};
    return error;
}
