// --export pc2: a rest mesh, a point cache that moves it, and a script that loads both in Blender.
#include "export/exporter.h"
#include "export/obj_faces.h"
#include "export/pose_file.h"
#include "formats/obj.h"
#include "formats/pc2.h"

__asm__(".pushsection .rodata\nblender_script: .incbin \"src/export/import_blender.py\"\n.byte "
        "0\n.popsection");
extern const char blender_script[] __attribute__((visibility("hidden")));

// Blender drops the vertices that no face uses, so the cache must leave them out too.
typedef struct {
    PoseFile poses;
    int32_t *used;     // for each point of the cache, its vertex of the cloth
    Float3 *positions; // of those points, in the frame that is being written
} Pc2Export;

static void write_header(FILE *stream, int point_count, int frames) {
    Pc2Header header = pc2_header(point_count, frames);
    fwrite(&header, sizeof header, 1, stream);
}

static bool prepare(void *state, const ExportJob *job, Arena *arena) {
    Pc2Export *pc2 = state;
    const Mesh *cloth = &job->world->cloth;
    pc2->used = ARENA_NEW(arena, int32_t, cloth->vertex_count);
    pc2->positions = ARENA_NEW(arena, Float3, cloth->vertex_count);
    if (arena->failed)
        return false;
    // Mark the vertices in use, and then compact the marks into a list in place.
    for (int i = 0; i < 3 * cloth->triangle_count; i++)
        pc2->used[cloth->triangles[i / 3].corner[i % 3]] = 1;
    int count = 0;
    for (int i = 0; i < cloth->vertex_count; i++) {
        if (pc2->used[i])
            pc2->used[count++] = i;
    }
    pc2->poses = (PoseFile){.name = CACHE_NAME,
                            .header_bytes = sizeof(Pc2Header),
                            .write_header = write_header,
                            .point_count = count};
    return true;
}

// The geometry hashes cover vertices that the cache may lack, so only its length is checked.
static int check_kept(void *state, const ExportJob *job, const FrameRecord *rows, Arena *arena) {
    (void)rows, (void)arena;
    const PoseFile *poses = &((Pc2Export *)state)->poses;
    char last = 0;
    return atomic_file_peek(job->folder, poses->name, pose_file_offset(poses, job->kept_frames) - 1,
                            (Bytes){&last, 1});
}

static bool write_rest(const Pc2Export *pc2, const ExportJob *job, Report *report) {
    const Mesh *cloth = &job->world->cloth;
    Arena scratch = {0};
    AtomicFile file = {0};
    int32_t *numbers = ARENA_NEW(&scratch, int32_t, cloth->vertex_count);
    bool ok = numbers ? atomic_file_open(&file, job->folder, REST_NAME, report)
                      : report_no_memory(report);
    for (int i = 0; ok && i < pc2->poses.point_count; i++) {
        numbers[pc2->used[i]] = i;
        obj_write_vertex(file.stream, cloth->positions[pc2->used[i]]);
    }
    ok = ok &&
         (obj_faces_write(file.stream, job->world, numbers, false) || report_no_memory(report)) &&
         atomic_file_commit(&file, report);
    atomic_file_discard(&file);
    arena_free(&scratch);
    return ok;
}

static bool open_pc2(void *state, const ExportJob *job, Report *report) {
    Pc2Export *pc2 = state;
    Bytes script = {(char *)blender_script, strlen(blender_script)};
    return (export_keeps_file(job, REST_NAME) || write_rest(pc2, job, report)) &&
           (export_keeps_file(job, SCRIPT_NAME) ||
            folder_publish(job->folder, SCRIPT_NAME, script, report)) &&
           pose_file_open(&pc2->poses, job->folder, job->kept_frames, report);
}

static bool add_frame(void *state, const ExportJob *job, const Frame *frame, FrameFiles *files,
                      Report *report) {
    (void)job, (void)files;
    Pc2Export *pc2 = state;
    for (int i = 0; i < pc2->poses.point_count; i++)
        pc2->positions[i] = frame->positions[pc2->used[i]];
    return pose_file_add(&pc2->poses, pc2->positions, report);
}

static void close_pc2(void *state, const ExportJob *job, const Manifest *manifest, Report *report) {
    (void)job;
    pose_file_close(&((Pc2Export *)state)->poses, manifest->frames, report);
}

const Exporter PC2_EXPORTER = {
    .state_size = sizeof(Pc2Export),
    .prepare = prepare,
    .check_kept = check_kept,
    .open = open_pc2,
    .add_frame = add_frame,
    .close = close_pc2,
};
