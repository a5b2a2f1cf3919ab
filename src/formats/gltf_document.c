#include "formats/gltf_document.h"

#include <cJSON.h>
#include <stdarg.h>
#include <xxhash.h>

enum { MAX_JSON_BYTES = 1 << 28, MAX_NUMBERS = 1 << 28 };

static const char *const LIST_KEYS[GLTF_LISTS] = {
    "accessors", "animations", "buffers", "bufferViews", "images",   "materials",
    "meshes",    "nodes",      "scenes",  "skins",       "textures", "samplers"};

bool gltf_refuse(Gltf *gltf, GltfValue value, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!gltf->failed)
        report_error(gltf->report, STATUS_BAD_INPUT, "%s%s%s: %s", gltf->name,
                     *value.place.text ? ", " : "", value.place.text, text);
    gltf->failed = true;
    return false;
}

bool gltf_spend(Gltf *gltf, GltfValue value, int64_t numbers) {
    gltf->budget -= numbers;
    if (gltf->budget < 0)
        gltf_refuse(gltf, value, "the file unpacks to more than the limit of %d numbers",
                    MAX_NUMBERS);
    return !gltf->failed;
}

void *gltf_alloc(Gltf *gltf, Arena *arena, int64_t count, size_t size) {
    void *memory = gltf->failed ? NULL : arena_alloc(arena, (size_t)count, size);
    if (!memory && !gltf->failed)
        gltf->failed = !report_no_memory(gltf->report);
    return memory;
}

GltfValue gltf_root(const Gltf *gltf) { return (GltfValue){.json = gltf->root}; }

GltfValue gltf_member(GltfValue object, const char *key) {
    GltfValue member = {json_member(object.json, key), object.place, 0};
    STRING_APPEND(member.place, "%s%s", *object.place.text ? "." : "", key);
    return member;
}

GltfValue gltf_item(const Gltf *gltf, GltfList list, int index) {
    GltfValue item = {.json = index < 0 ? NULL : gltf->items[list][index], .index = index};
    STRING_APPEND(item.place, "%s.%d", LIST_KEYS[list], index);
    return item;
}

GltfValue gltf_first(Gltf *gltf, GltfValue list) {
    if (list.json && !cJSON_IsArray(list.json))
        gltf_refuse(gltf, list, "expected a list");
    GltfValue element = {gltf->failed ? NULL : json_first_item(list.json), list.place, 0};
    STRING_APPEND(element.place, ".0");
    return element;
}

GltfValue gltf_next(GltfValue element) {
    *strrchr(element.place.text, '.') = '\0';
    STRING_APPEND(element.place, ".%d", ++element.index);
    element.json = json_next_item(element.json);
    return element;
}

GltfValue gltf_required(Gltf *gltf, GltfValue value) {
    if (!value.json)
        gltf_refuse(gltf, value, "it is missing");
    return value;
}

int gltf_integer(Gltf *gltf, GltfValue value, int max, int fallback) {
    double number = cJSON_GetNumberValue(value.json);
    if (number >= 0 && number <= max && number == floor(number))
        return (int)number;
    ShortString found = {""};
    if (!isnan(number))
        STRING_APPEND(found, "found %.15g; ", number);
    if (value.json)
        gltf_refuse(gltf, value, "%sexpected a whole number from 0 to %d", found.text, max);
    return fallback;
}

int gltf_index(Gltf *gltf, GltfValue value, GltfList list) {
    if (value.json && gltf->counts[list] == 0)
        gltf_refuse(gltf, value, "the file has no %s", LIST_KEYS[list]);
    return gltf_integer(gltf, value, gltf->counts[list] - 1, -1);
}

GltfValue gltf_follow(Gltf *gltf, GltfValue value, GltfList list) {
    return gltf_item(gltf, list, gltf_index(gltf, value, list));
}

void gltf_numbers(Gltf *gltf, GltfValue value, double *numbers, int count) {
    bool ok = cJSON_IsArray(value.json) && json_item_count(value.json) == count;
    for (const Json *item = ok ? value.json->child : NULL; item && ok; item = item->next) {
        ok = fabs(cJSON_GetNumberValue(item)) <= GLTF_LARGEST;
        *numbers++ = ok ? item->valuedouble : 0;
    }
    if (value.json && !ok)
        gltf_refuse(gltf, value, "expected a list of %d numbers up to 1e15", count);
}

const char *gltf_name(Gltf *gltf, GltfValue object) {
    const char *name = json_member_string(object.json, "name");
    size_t size = strlen(name) + 1;
    char *copy = *name && gltf_spend(gltf, object, (int64_t)size / 4)
                     ? GLTF_KEEP(gltf, char, (int64_t)size)
                     : NULL;
    return copy ? memcpy(copy, name, size) : "";
}

static uint32_t word_at(Bytes file, size_t offset) {
    uint32_t word = 0;
    if (offset + sizeof word <= file.size)
        memcpy(&word, file.data + offset, sizeof word);
    return word;
}

// A GLB has a header of three words, and then chunks, each after its length and its type. Returns
// the text of the JSON chunk.
static Bytes split_glb(Gltf *gltf, Bytes file) {
    size_t length = word_at(file, 8);
    if (file.size < 20 || length > file.size)
        gltf_refuse(gltf, gltf_root(gltf), "the file is cut short, at byte %zu", file.size);
    if (word_at(file, 4) != 2)
        gltf_refuse(gltf, gltf_root(gltf), "it is GLB version %u; expected 2", word_at(file, 4));
    Bytes json = {0};
    for (size_t at = 12; at + 8 <= length && !gltf->failed; at += 8 + (size_t)word_at(file, at)) {
        Bytes chunk = {file.data + at + 8, word_at(file, at)};
        if (chunk.size > length - at - 8)
            gltf_refuse(gltf, gltf_root(gltf), "the chunk at byte %zu runs past the end", at);
        else if (word_at(file, at + 4) == GLB_JSON && !json.data)
            json = chunk;
        else if (word_at(file, at + 4) == GLB_BINARY && !gltf->binary.data)
            gltf->binary = chunk;
    }
    if (!json.data)
        gltf_refuse(gltf, gltf_root(gltf), "it has no JSON chunk at byte 12");
    char *text = GLTF_BORROW(gltf, char, (int64_t)json.size + 1);
    // Some exporters pad the JSON with zeros in place of spaces.
    return text && json.data ? (Bytes){text, strlen(memcpy(text, json.data, json.size))}
                             : (Bytes){0};
}

// Extensions that change only looks can be passed over.
static bool can_read(const char *extension) {
    static const char *const beginnings[] = {"KHR_mesh_quantization", "KHR_texture_transform",
                                             "KHR_lights_", "KHR_materials_"};
    bool any = false;
    for (int i = 0; i < COUNT_OF(beginnings); i++)
        any |= strncmp(extension, beginnings[i], strlen(beginnings[i])) == 0;
    return any;
}

static void check_version(Gltf *gltf) {
    GltfValue version = gltf_member(gltf_member(gltf_root(gltf), "asset"), "version");
    const char *text = cJSON_GetStringValue(version.json);
    if (!text || strncmp(text, "2.", 2) != 0)
        gltf_refuse(gltf, version, "expected \"2.0\"; only glTF 2.0 is read");
    FOR_EACH_ELEMENT (extension, gltf, gltf_member(gltf_root(gltf), "extensionsRequired")) {
        text = cJSON_GetStringValue(extension.json);
        if (text && !can_read(text))
            gltf_refuse(gltf, extension,
                        "the extension %.80s is not read; import the file in Blender, and export "
                        "it as glTF with no compression, and with PNG or JPEG images",
                        text);
    }
}

static void index_list(Gltf *gltf, GltfList list) {
    GltfValue value = gltf_member(gltf_root(gltf), LIST_KEYS[list]);
    gltf->items[list] = GLTF_BORROW(gltf, const Json *, json_item_count(value.json));
    FOR_EACH_ELEMENT (item, gltf, value) {
        if (!cJSON_IsObject(item.json))
            gltf_refuse(gltf, item, "expected an object");
        gltf->items[list][gltf->counts[list]++] = item.json;
    }
}

bool gltf_open(Gltf *gltf, Bytes file) {
    gltf->budget = MAX_NUMBERS;
    gltf->hash = XXH3_64bits(file.data, file.size);
    Bytes text = word_at(file, 0) == GLB_MAGIC ? split_glb(gltf, file) : file;
    if (text.data == file.data && memchr(text.data, '\0', text.size))
        gltf_refuse(gltf, gltf_root(gltf),
                    "it neither starts with \"glTF\", as a GLB does, nor is JSON in UTF-8");
    if (text.size > MAX_JSON_BYTES)
        gltf_refuse(gltf, gltf_root(gltf), "its JSON is past the limit of %d MiB; save it as .glb",
                    MAX_JSON_BYTES >> 20);
    gltf->root = gltf->failed ? NULL : json_parse(text, gltf->name, gltf->report);
    gltf->failed = !gltf->root;
    check_version(gltf);
    for (GltfList list = 0; list < GLTF_LISTS; list++)
        index_list(gltf, list);
    gltf->buffers = GLTF_BORROW(gltf, Bytes, gltf->counts[GLTF_BUFFERS]);
    gltf->arrays = GLTF_BORROW(gltf, GltfArray, gltf->counts[GLTF_ACCESSORS]);
    return !gltf->failed;
}

void gltf_close(Gltf *gltf) {
    json_free(gltf->root);
    arena_free(&gltf->scratch);
}
