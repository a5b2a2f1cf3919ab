#include "formats/gltf_data.h"

#include <ctype.h>
#include <errno.h>
#include <resolv.h>
#include <stdlib.h>
#include <strings.h>
#include <xxhash.h>

enum { MAX_STRIDE = 252 };

static const char *uri_of(GltfValue object) { return json_member_string(object.json, "uri"); }
static bool is_data(const char *uri) { return strncasecmp(uri, "data:", 5) == 0; }

// A backslash separates folders, as exporters on Windows mean it to.
static void unescape(const char *uri, char *path) {
    for (; *uri; uri++, path++) {
        *path = *uri;
        if (*uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2])) {
            *path = (char)strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16);
            uri += 2;
        }
        *path = *path == '\\' ? (char)'/' : *path;
    }
}

const char *gltf_file_path(Gltf *gltf, GltfValue object, Arena *arena) {
    const char *uri = uri_of(object);
    const char *slash = strrchr(gltf->path, '/');
    size_t folder = slash ? (size_t)(slash + 1 - gltf->path) : 0;
    char *path = *uri && !is_data(uri)
                     ? gltf_alloc(gltf, arena, (int64_t)(folder + strlen(uri) + 1), 1)
                     : NULL;
    if (!path)
        return NULL;
    memcpy(path, gltf->path, folder);
    unescape(uri, path + folder);
    if (path[folder] != '/' && uri[strcspn(uri, ":/")] != ':')
        return path;
    gltf_refuse(gltf, gltf_member(object, "uri"),
                "found \"%.100s\"; expected a relative path or a data URI, as nothing is fetched",
                uri);
    return NULL;
}

static Bytes decode_data_uri(Gltf *gltf, GltfValue object, Arena *arena) {
    const char *text = strstr(uri_of(object), ";base64,");
    size_t room = text ? strlen(text) : 0;
    char *data = gltf_alloc(gltf, arena, (int64_t)room, 1);
    int size = data && text ? b64_pton(strchr(text, ',') + 1, (unsigned char *)data, room) : -1;
    if (size >= 0)
        return (Bytes){data, (size_t)size};
    gltf_refuse(gltf, gltf_member(object, "uri"), "its data are not valid base64");
    return (Bytes){0};
}

// Returns 0, or the errno value of a file that cannot be read.
static int read_uri(Gltf *gltf, GltfValue object, Arena *arena, Bytes *bytes) {
    const char *path = gltf_file_path(gltf, object, &gltf->scratch);
    int error = path ? file_read(path, MAX_MODEL_BYTES, arena, bytes) : 0;
    if (!path)
        *bytes = decode_data_uri(gltf, object, arena);
    if (error == ENOMEM)
        gltf->failed = !report_no_memory(gltf->report);
    if (error)
        *bytes = (Bytes){0};
    gltf_spend(gltf, object, (int64_t)bytes->size / 8);
    return error;
}

static Bytes buffer_of(Gltf *gltf, GltfValue buffer) {
    Bytes *bytes = &gltf->buffers[buffer.index];
    if (bytes->data)
        return *bytes;
    if (!*uri_of(buffer) && buffer.index == 0 && gltf->binary.data)
        return gltf->binary;
    gltf_required(gltf, gltf_member(buffer, "uri"));
    int error = read_uri(gltf, buffer, &gltf->scratch, bytes);
    if (error)
        gltf_refuse(gltf, gltf_member(buffer, "uri"), "cannot read \"%.200s\": %s", uri_of(buffer),
                    strerror(error));
    if (bytes->data)
        gltf->hash = XXH3_64bits_withSeed(bytes->data, bytes->size, gltf->hash);
    return *bytes;
}

static size_t size_member(Gltf *gltf, GltfValue object, const char *key) {
    return (size_t)gltf_integer(gltf, gltf_member(object, key), INT32_MAX, 0);
}

static Bytes view_bytes(Gltf *gltf, GltfValue view) {
    GltfValue buffer =
        gltf_follow(gltf, gltf_required(gltf, gltf_member(view, "buffer")), GLTF_BUFFERS);
    size_t offset = size_member(gltf, view, "byteOffset");
    size_t size = size_member(gltf, view, "byteLength");
    Bytes bytes = gltf->failed ? (Bytes){0} : buffer_of(gltf, buffer);
    if (offset + size > bytes.size)
        gltf_refuse(gltf, view, "it ends at byte %zu, but %s has %zu; is the file cut short?",
                    offset + size, buffer.place.text, bytes.size);
    return gltf->failed ? (Bytes){0} : (Bytes){bytes.data + offset, size};
}

// How each element is stored.
typedef struct {
    int type, width;
    bool is_normalized;
} Layout;

static int component_type(Gltf *gltf, GltfValue object) {
    GltfValue value = gltf_required(gltf, gltf_member(object, "componentType"));
    int type = gltf_integer(gltf, value, INT32_MAX, 0);
    if (type < GLTF_BYTE || type > GLTF_FLOAT || type == GLTF_UNSIGNED_INT - 1)
        gltf_refuse(gltf, value, "found %d; expected 5120 to 5123, 5125 or 5126", type);
    return type;
}

static size_t component_size(int type) {
    return type <= GLTF_UNSIGNED_BYTE ? 1 : type <= GLTF_UNSIGNED_SHORT ? 2 : 4;
}

static double read_component(const char *at, Layout layout) {
    union {
        uint32_t whole;
        float real;
    } bits = {0};
    size_t size = component_size(layout.type);
    memcpy(&bits, at, size);
    if (layout.type == GLTF_FLOAT)
        return bits.real;
    double range = (double)((uint64_t)1 << 8 * size);
    bool is_signed = layout.type == GLTF_BYTE || layout.type == GLTF_SHORT;
    double value = is_signed && bits.whole >= range / 2 ? bits.whole - range : bits.whole;
    return layout.is_normalized ? fmax(value / ((is_signed ? range / 2 : range) - 1), -1) : value;
}

// Where the elements are that an object's `bufferView` and `byteOffset` lead to.
typedef struct {
    const char *first;
    size_t stride;
} Elements;

static Elements find_elements(Gltf *gltf, GltfValue object, Layout layout, int count) {
    GltfValue view = gltf_follow(gltf, gltf_required(gltf, gltf_member(object, "bufferView")),
                                 GLTF_BUFFER_VIEWS);
    Bytes bytes = view_bytes(gltf, view);
    size_t size = (size_t)layout.width * component_size(layout.type);
    size_t stride = (size_t)gltf_integer(gltf, gltf_member(view, "byteStride"), MAX_STRIDE, 0);
    stride = stride > 0 ? stride : size;
    size_t offset = size_member(gltf, object, "byteOffset");
    size_t end = count > 0 ? offset + (size_t)(count - 1) * stride + size : offset;
    if (stride < size)
        gltf_refuse(gltf, view, "its byteStride of %zu is less than the %zu bytes of an element",
                    stride, size);
    if (end > bytes.size)
        gltf_refuse(gltf, object, "it ends at byte %zu, but %s has %zu", end, view.place.text,
                    bytes.size);
    return (Elements){gltf->failed ? NULL : bytes.data + offset, stride};
}

static void read_element(Elements elements, int index, Layout layout, float *numbers) {
    const char *at = elements.first + (size_t)index * elements.stride;
    for (int k = 0; k < layout.width; k++, at += component_size(layout.type))
        numbers[k] = (float)read_component(at, layout) + 0.0F; // never -0
}

static void apply_sparse(Gltf *gltf, GltfValue sparse, Layout layout, float *numbers, int total) {
    int count = gltf_integer(gltf, gltf_required(gltf, gltf_member(sparse, "count")), total, 0);
    GltfValue list = gltf_member(sparse, "indices");
    Layout index_layout = {component_type(gltf, list), 1, false};
    Elements indices = find_elements(gltf, list, index_layout, count);
    Elements values = find_elements(gltf, gltf_member(sparse, "values"), layout, count);
    for (int i = 0; i < count && indices.first && values.first && !gltf->failed; i++) {
        double index = read_component(indices.first + (size_t)i * indices.stride, index_layout);
        if (index >= 0 && index < total)
            read_element(values, i, layout, numbers + (ptrdiff_t)index * layout.width);
        else
            gltf_refuse(gltf, list, "found %.0f; the accessor has %d elements", index, total);
    }
}

static GltfArray unpack(Gltf *gltf, GltfValue accessor, int width) {
    Layout layout = {component_type(gltf, accessor), width,
                     json_member_is_true(accessor.json, "normalized")};
    int count =
        gltf_integer(gltf, gltf_required(gltf, gltf_member(accessor, "count")), INT32_MAX, 0);
    Elements dense = gltf_member(accessor, "bufferView").json
                         ? find_elements(gltf, accessor, layout, count)
                         : (Elements){0};
    gltf_spend(gltf, accessor, (int64_t)count * width);
    float *numbers = GLTF_KEEP(gltf, float, (int64_t)count *width);
    for (int i = 0; numbers && dense.first && i < count; i++)
        read_element(dense, i, layout, numbers + (ptrdiff_t)i * width);
    if (numbers && gltf_member(accessor, "sparse").json)
        apply_sparse(gltf, gltf_member(accessor, "sparse"), layout, numbers, count);
    for (int i = 0; numbers && !gltf->failed && i < count * width; i++) {
        if (!(fabsf(numbers[i]) <= GLTF_LARGEST))
            gltf_refuse(gltf, accessor, "element %d has %g; expected a number up to 1e15",
                        i / width, numbers[i]);
    }
    return gltf->failed ? (GltfArray){0} : (GltfArray){numbers, count, width};
}

GltfArray gltf_accessor(Gltf *gltf, GltfValue reference, int width) {
    static const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    GltfValue accessor = gltf_follow(gltf, reference, GLTF_ACCESSORS);
    const char *type = json_member_string(accessor.json, "type");
    if (accessor.json && strcmp(type, types[width]) != 0)
        gltf_refuse(gltf, reference, "%s has the type \"%.20s\"; expected %s", accessor.place.text,
                    type, types[width]);
    if (!accessor.json || gltf->failed)
        return (GltfArray){0};
    GltfArray *array = &gltf->arrays[accessor.index];
    if (!array->numbers)
        *array = unpack(gltf, accessor, width);
    return *array;
}

ModelImage gltf_image(Gltf *gltf, GltfValue image) {
    const char *uri = uri_of(image);
    bool is_file = *uri && !is_data(uri);
    ModelImage result = {.name = arena_format(gltf->arena, "%s, %s%s%.200s%s", gltf->name,
                                              image.place.text, is_file ? " \"" : "",
                                              is_file ? uri : "", is_file ? "\"" : "")};
    if (*uri) {
        result.error = read_uri(gltf, image, gltf->arena, &result.file);
        return result;
    }
    GltfValue view = gltf_required(gltf, gltf_member(image, "bufferView"));
    Bytes bytes = view_bytes(gltf, gltf_follow(gltf, view, GLTF_BUFFER_VIEWS));
    gltf_spend(gltf, image, (int64_t)bytes.size / 8);
    char *copy = GLTF_KEEP(gltf, char, (int64_t)bytes.size);
    if (copy && bytes.data)
        result.file = (Bytes){memcpy(copy, bytes.data, bytes.size), bytes.size};
    return result;
}
