// --export obj: an OBJ file of the cloth for each frame.
#include "export/exporter.h"
#include "export/obj_faces.h"
#include "formats/obj.h"

#include <stdlib.h>

// The state is the text that follows the vertices, which is the same in every frame.
static bool prepare(void *state, const ExportJob *job, Arena *arena) {
    const World *world = job->world;
    Bytes text = {0};
    int32_t *numbers = ARENA_NEW(arena, int32_t, world->cloth.vertex_count);
    FILE *stream = numbers ? open_memstream(&text.data, &text.size) : NULL;
    if (!stream)
        return false;
    for (int i = 0; i < world->cloth.vertex_count; i++)
        numbers[i] = i;
    bool ok =
        obj_faces_write(stream, world, numbers, world->physics.cloth_count > 1) && !ferror(stream);
    ok = fclose(stream) == 0 && ok && text.data;

    Bytes *faces = state;
    *faces = (Bytes){ok ? ARENA_NEW(arena, char, text.size) : NULL, text.size};
    if (faces->data)
        memcpy(faces->data, text.data, text.size);
    free(text.data);
    return faces->data != NULL;
}

static bool add_frame(void *state, const ExportJob *job, const Frame *frame, FrameFiles *files,
                      Report *report) {
    const Bytes *faces = state;
    AtomicFile *file = frame_files_open(files, export_frame_file(EXPORT_OBJ), report);
    if (!file)
        return false;
    for (int i = 0; i < job->world->cloth.vertex_count; i++)
        obj_write_vertex(file->stream, frame->positions[i]);
    fwrite(faces->data, 1, faces->size, file->stream);
    return atomic_file_flush(file, report);
}

const Exporter OBJ_EXPORTER = {
    .state_size = sizeof(Bytes), .prepare = prepare, .add_frame = add_frame};
