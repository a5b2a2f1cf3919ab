// --export npy: the cloth's triangles, its positions at every frame and any panels, as NumPy
// arrays.
#include "export/exporter.h"
#include "export/pose_file.h"
#include "formats/npy.h"

#include <errno.h>
#include <xxhash.h>

static void write_header(FILE *stream, int point_count, int frames) {
    npy_write_header(stream, "<f4", (int[]){frames, point_count, 3}, 3);
}

static bool prepare(void *state, const ExportJob *job, Arena *arena) {
    (void)arena;
    *(PoseFile *)state = (PoseFile){.name = POSITIONS_NAME,
                                    .header_bytes = NPY_HEADER_BYTES,
                                    .write_header = write_header,
                                    .point_count = job->world->cloth.vertex_count};
    return true;
}

// Each pose must have the geometry hash of its frame.
static int check_kept(void *state, const ExportJob *job, const FrameRecord *rows, Arena *arena) {
    const PoseFile *poses = state;
    size_t size = pose_file_pose_bytes(poses);
    Bytes pose = {ARENA_NEW(arena, char, size), size};
    int error = pose.data ? 0 : ENOMEM;
    for (int frame = 0; frame < job->kept_frames && !error; frame++) {
        error = atomic_file_peek(job->folder, poses->name, pose_file_offset(poses, frame), pose);
        if (!error && XXH3_64bits(pose.data, pose.size) != rows[frame].geometry_hash)
            error = ENOENT;
    }
    return error;
}

static bool write_triangles(const Mesh *cloth, const Folder *folder, Report *report) {
    AtomicFile file;
    if (!atomic_file_open(&file, folder, TRIANGLES_NAME, report))
        return false;
    npy_write_header(file.stream, "<i4", (int[]){cloth->triangle_count, 3}, 2);
    fwrite(cloth->triangles, sizeof(Triangle), (size_t)cloth->triangle_count, file.stream);
    return atomic_file_commit(&file, report);
}

static bool write_panels(const World *world, const Folder *folder, Report *report) {
    AtomicFile file;
    if (!atomic_file_open(&file, folder, PANELS_NAME, report))
        return false;
    npy_write_header(file.stream, "<i4", &world->cloth.vertex_count, 1);
    for (int i = 0; i < world->physics.cloth_count; i++) {
        const int32_t *panels = world->cloth_sources[i].vertex_panels;
        for (int k = 0; k < world->physics.cloths[i].mesh.vertex_count; k++)
            fwrite(&(int32_t){panels ? panels[k] : -1}, sizeof(int32_t), 1, file.stream);
    }
    return atomic_file_commit(&file, report);
}

static bool open_npy(void *state, const ExportJob *job, Report *report) {
    return (export_keeps_file(job, TRIANGLES_NAME) ||
            write_triangles(&job->world->cloth, job->folder, report)) &&
           (job->world->garment_count == 0 || export_keeps_file(job, PANELS_NAME) ||
            write_panels(job->world, job->folder, report)) &&
           pose_file_open(state, job->folder, job->kept_frames, report);
}

static bool add_frame(void *state, const ExportJob *job, const Frame *frame, FrameFiles *files,
                      Report *report) {
    (void)job, (void)files;
    return pose_file_add(state, frame->positions, report);
}

static void close_npy(void *state, const ExportJob *job, const Manifest *manifest, Report *report) {
    (void)job;
    pose_file_close(state, manifest->frames, report);
}

const Exporter NPY_EXPORTER = {
    .state_size = sizeof(PoseFile),
    .prepare = prepare,
    .check_kept = check_kept,
    .open = open_npy,
    .add_frame = add_frame,
    .close = close_npy,
};
