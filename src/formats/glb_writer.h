// Writes a binary glTF file.
//
// Its JSON comes first, but follows from the data, which may be too large for memory. So the caller
// adds everything twice: once to collect the JSON, and after glb_write_start to write the data.
// Both times it must be exactly the same.
#pragma once

#include "base/array.h"
#include "formats/gltf_document.h"

// The bytes before the data are these and the JSON, whose length is at the second offset.
enum { GLB_FRAMING_BYTES = 28, GLB_JSON_LENGTH_OFFSET = 12 };

#define MAX_GLB_BYTES UINT32_MAX

// The lists that are written. All channels and samplers form one animation, and all nodes one
// scene.
typedef enum {
    GLB_ACCESSORS,
    GLB_BUFFER_VIEWS,
    GLB_CAMERAS,
    GLB_IMAGES,
    GLB_MATERIALS,
    GLB_MESHES,
    GLB_NODES,
    GLB_TEXTURES,
    GLB_LIGHTS,
    GLB_CHANNELS,
    GLB_SAMPLERS,
    GLB_LISTS
} GlbList;

// What a buffer view is for.
typedef enum { GLB_OTHER_DATA, GLB_VERTEX_DATA = 34962, GLB_INDEX_DATA } GlbTarget;

// It starts as all zeros.
typedef struct {
    Array(char) texts[GLB_LISTS];
    int counts[GLB_LISTS];
    uint64_t size; // of the data so far
    FILE *file;    // NULL in the first pass
} GlbWriter;

void glb_writer_free(GlbWriter *writer);

// The first starts an item of a list, and returns its index. The second goes on with that item.
PRINTF_LIKE(3) int glb_add(GlbWriter *writer, GlbList list, const char *format, ...);
PRINTF_LIKE(3) void glb_append(GlbWriter *writer, GlbList list, const char *format, ...);

// Appends a JSON list.
void glb_append_floats(GlbWriter *writer, GlbList list, const float *numbers, int count);

// These add data: bare, as a buffer view, or as an accessor of `width` floats for each element.
void glb_add_data(GlbWriter *writer, const void *data, size_t size);
int glb_add_view(GlbWriter *writer, const void *data, size_t size, GlbTarget target);
int glb_add_floats(GlbWriter *writer, const void *floats, int count, int width, GlbTarget target);

// Animates a node's `path`, linearly, with the accessors of the times and of the values.
void glb_add_channel(GlbWriter *writer, int node, const char *path, int times, int values);

// Writes all that precedes the data, and starts the second pass. Returns 0, ENOMEM or EFBIG.
int glb_write_start(GlbWriter *writer, const char *generator, FILE *file);

// The same for a file that has no JSON yet.
void glb_write_empty_start(FILE *file);
