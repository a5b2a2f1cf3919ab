// A glTF file's JSON and buffers, with checked access to them.
//
// Only the first fault is reported. From then on `failed` is set, and each function returns
// something harmless, so that one check can follow many calls.
#pragma once

#include "base/short_string.h"
#include "formats/json.h"
#include "formats/model.h"

enum {
    GLB_MAGIC = 0x46546c67, // "glTF"
    GLB_JSON = 0x4e4f534a,
    GLB_BINARY = 0x004e4942,
};

enum {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE,
    GLTF_SHORT,
    GLTF_UNSIGNED_SHORT,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT,
};

#define GLTF_LARGEST 1e15 // of any number that is read

// The lists at the top of the JSON.
typedef enum {
    GLTF_ACCESSORS,
    GLTF_ANIMATIONS,
    GLTF_BUFFERS,
    GLTF_BUFFER_VIEWS,
    GLTF_IMAGES,
    GLTF_MATERIALS,
    GLTF_MESHES,
    GLTF_NODES,
    GLTF_SCENES,
    GLTF_SKINS,
    GLTF_TEXTURES,
    GLTF_SAMPLERS,
    GLTF_LISTS
} GltfList;

// A value, and its place for messages, such as "nodes.3.mesh".
typedef struct {
    const Json *json; // NULL if it is missing
    ShortString place;
    int index; // in its list
} GltfValue;

// An accessor's elements, as floats. Whole numbers are exact up to 2^24, past every limit.
typedef struct {
    const float *numbers;
    int count, width;
} GltfArray;

typedef struct {
    const char *path, *name;
    Arena *arena; // for what the model keeps
    Arena scratch;
    Report *report;
    bool failed;
    int64_t budget; // the numbers that the file may still unpack to

    Json *root;
    Bytes binary; // a GLB's own buffer
    const Json **items[GLTF_LISTS];
    int counts[GLTF_LISTS];
    Bytes *buffers;    // each is read when it is first needed
    GltfArray *arrays; // by accessor; likewise
    uint64_t hash;
} Gltf;

// Set the path, name, arena and report first. Call gltf_close afterwards, whatever the result.
bool gltf_open(Gltf *gltf, Bytes file);
void gltf_close(Gltf *gltf);

// Reports a fault at a value's place, and returns false.
PRINTF_LIKE(3) bool gltf_refuse(Gltf *gltf, GltfValue value, const char *format, ...);

// Takes from the budget, so that a small file cannot ask for much time or memory.
bool gltf_spend(Gltf *gltf, GltfValue value, int64_t numbers);

// Allocates for the model, or for the reading alone. The result is NULL once anything has failed.
void *gltf_alloc(Gltf *gltf, Arena *arena, int64_t count, size_t size);
#define GLTF_KEEP(gltf, Type, count) ((Type *)gltf_alloc(gltf, (gltf)->arena, count, sizeof(Type)))
#define GLTF_BORROW(gltf, Type, count)                                                             \
    ((Type *)gltf_alloc(gltf, &(gltf)->scratch, count, sizeof(Type)))

GltfValue gltf_root(const Gltf *gltf);
GltfValue gltf_member(GltfValue object, const char *key);

// An item of one of the top lists. It is missing if the index is negative.
GltfValue gltf_item(const Gltf *gltf, GltfList list, int index);

// These walk any list. A missing one is empty.
GltfValue gltf_first(Gltf *gltf, GltfValue list);
GltfValue gltf_next(GltfValue element);
#define FOR_EACH_ELEMENT(element, gltf, list)                                                      \
    for (GltfValue element = gltf_first(gltf, list); (element).json && !(gltf)->failed;            \
         (element) = gltf_next(element))

// Refuses a missing value.
GltfValue gltf_required(Gltf *gltf, GltfValue value);

// A whole number from 0 to `max`, or the fallback if the value is missing or bad.
int gltf_integer(Gltf *gltf, GltfValue value, int max, int fallback);

// The index of an item of a top list, or -1.
int gltf_index(Gltf *gltf, GltfValue value, GltfList list);

// The item that an index names.
GltfValue gltf_follow(Gltf *gltf, GltfValue value, GltfList list);

// Reads a list of so many numbers. They keep their values if it is missing.
void gltf_numbers(Gltf *gltf, GltfValue value, double *numbers, int count);

// A copy of an object's name, which the model may keep. It is empty if there is none.
const char *gltf_name(Gltf *gltf, GltfValue object);
