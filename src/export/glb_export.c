// The file's data start with a record for each frame: its time, and then each cloth's morph target.
// A run only appends those to the hidden file. Its end copies them into a new file, between the
// JSON and the rest of the data. A resumed run finds them in either.
#include "export/glb_export.h"

#include "clothsim.h"
#include "export/exporter.h"
#include "export/glb_materials.h"
#include "export/glb_scene.h"

#include <errno.h>
#include <stdio_ext.h>
#include <unistd.h>

enum { MAX_FRAMES = 65535 }; // the weights, one for each pair of frames, are numbered in 32 bits

// Upper bounds on the bytes of JSON and of small arrays.
enum { TARGET_BYTES = 700, SUBMESH_TARGET_BYTES = 48, KEYFRAME_BYTES = 28, ITEM_BYTES = 4000 };

typedef struct {
    GlbMesh *meshes;
    Bytes record;       // of the frame that is being written or read
    off_t first_record; // in the file
    AtomicFile file;
} GlbExport;

static Float3 *record_targets(const GlbExport *glb) {
    return (Float3 *)(glb->record.data + sizeof(double));
}

static off_t record_offset(const GlbExport *glb, int frame) {
    return glb->first_record + frame * (off_t)glb->record.size;
}

static bool prepare(void *state, const ExportJob *job, Arena *arena) {
    GlbExport *glb = state;
    glb->meshes = glb_meshes_make(job->world, arena);
    glb->first_record = GLB_FRAMING_BYTES;
    glb->record.size = sizeof(double);
    for (int i = 0; glb->meshes && i < job->world->physics.cloth_count; i++)
        glb->record.size += glb_target_length(&glb->meshes[i]) * sizeof(Float3);
    glb->record.data = ARENA_NEW(arena, char, glb->record.size);
    return !arena->failed;
}

static int find_records(GlbExport *glb, const Folder *folder) {
    uint32_t json_length = 0;
    int error = atomic_file_peek(folder, GLB_NAME, GLB_JSON_LENGTH_OFFSET,
                                 (Bytes){(char *)&json_length, sizeof json_length});
    glb->first_record = GLB_FRAMING_BYTES + (off_t)json_length;
    return error;
}

// Each record must start with the time of its frame.
static int check_kept(void *state, const ExportJob *job, const FrameRecord *rows, Arena *arena) {
    (void)arena;
    GlbExport *glb = state;
    int error = find_records(glb, job->folder);
    for (int frame = 0; frame < job->kept_frames && !error; frame++) {
        error = atomic_file_peek(job->folder, GLB_NAME, record_offset(glb, frame), glb->record);
        if (!error && *(double *)glb->record.data != world_time(job->world, rows[frame].step))
            error = ENOENT;
    }
    return error;
}

static bool open_glb(void *state, const ExportJob *job, Report *report) {
    GlbExport *glb = state;
    if (job->kept_frames > 0)
        return ((errno = find_records(glb, job->folder)) == 0 ||
                folder_fail(job->folder, GLB_NAME, report)) &&
               atomic_file_reopen(&glb->file, job->folder, GLB_NAME,
                                  record_offset(glb, job->kept_frames), report);
    if (!atomic_file_open(&glb->file, job->folder, GLB_NAME, report))
        return false;
    glb->file.keep_on_failure = true;
    glb_write_empty_start(glb->file.stream);
    return atomic_file_flush(&glb->file, report);
}

static bool add_frame(void *state, const ExportJob *job, const Frame *frame, FrameFiles *files,
                      Report *report) {
    (void)files;
    GlbExport *glb = state;
    const World *world = job->world;
    *(double *)glb->record.data = world_time(world, frame->row.step);
    Float3 *target = record_targets(glb);
    for (int i = 0; i < world->physics.cloth_count; target += glb_target_length(&glb->meshes[i++]))
        glb_mesh_make_target(&glb->meshes[i],
                             still_pose(frame->positions + world->objects[i].first_vertex), target);
    fwrite(glb->record.data, 1, glb->record.size, glb->file.stream);
    return atomic_file_flush(&glb->file, report);
}

// One of the writer's two passes. Returns 0 or an errno value.
static int add_everything(GlbWriter *writer, GlbExport *glb, const World *world, double *times,
                          int frames) {
    for (int frame = 0; frame < frames; frame++) {
        errno = EIO; // for a short read
        if (pread(fileno(glb->file.stream), glb->record.data, glb->record.size,
                  record_offset(glb, frame)) != (ssize_t)glb->record.size)
            return errno;
        times[frame] = *(double *)glb->record.data;
        glb_add_data(writer, &times[frame], sizeof(double));
        const Float3 *target = record_targets(glb);
        for (int i = 0; i < world->physics.cloth_count;
             target += glb_target_length(&glb->meshes[i++]))
            glb_add_target(writer, &glb->meshes[i], target);
    }
    return glb_add_scene(writer, &(GlbScene){world, glb->meshes, times, frames}) ? 0 : ENOMEM;
}

static bool write_whole(GlbExport *glb, const World *world, int frames, Report *report) {
    AtomicFile whole;
    if (!atomic_file_open_successor(&whole, &glb->file, report))
        return false;
    GlbWriter writer = {0};
    double *times = calloc((size_t)frames, sizeof *times);
    int error = times ? add_everything(&writer, glb, world, times, frames) : ENOMEM;
    error =
        error ? error : glb_write_start(&writer, "clothsim-batch " CLOTHSIM_VERSION, whole.stream);
    error = error ? error : add_everything(&writer, glb, world, times, frames);
    glb_writer_free(&writer);
    free(times);
    if (!error)
        return atomic_file_commit(&whole, report);
    atomic_file_discard(&whole);
    errno = error;
    return error == ENOMEM ? report_no_memory(report) : folder_fail(whole.folder, GLB_NAME, report);
}

static void close_glb(void *state, const ExportJob *job, const Manifest *manifest, Report *report) {
    GlbExport *glb = state;
    if (!glb->file.stream)
        return;
    __fpurge(glb->file.stream); // what a failed write left
    glb->file.keep_on_failure =
        manifest->frames > 0 && !write_whole(glb, job->world, manifest->frames, report);
    atomic_file_discard(&glb->file);
}

const Exporter GLB_EXPORTER = {
    .state_size = sizeof(GlbExport),
    .prepare = prepare,
    .check_kept = check_kept,
    .open = open_glb,
    .add_frame = add_frame,
    .close = close_glb,
};

bool glb_export_check(const World *world, int64_t frames, Report *report) {
    Arena scratch = {0};
    const GlbMesh *meshes = glb_meshes_make(world, &scratch);
    double fixed =
        glb_image_bytes(world) + ITEM_BYTES * (double)(world->draw_list.item_count + MAX_LIGHTS);
    double each = 2 * KEYFRAME_BYTES; // for the times and the camera
    for (int i = 0; meshes && i < world->object_count; i++) {
        const Mesh *base = &meshes[i].base;
        size_t target = glb_target_length(&meshes[i]) * sizeof(Float3);
        fixed +=
            (double)base->vertex_count * (double)(2 * sizeof(Float3) + sizeof(Float2) +
                                                  (world->garment_count > 0 ? sizeof(float) : 0)) +
            (double)base->triangle_count * sizeof(Triangle);
        each += KEYFRAME_BYTES;
        if (target > 0)
            each += (double)target + TARGET_BYTES +
                    SUBMESH_TARGET_BYTES * (double)world->objects[i].drawn.submesh_count;
    }
    arena_free(&scratch);
    if (!meshes)
        return report_no_memory(report);
    double most = clamp(floor((MAX_GLB_BYTES - fixed) / each), 0, MAX_FRAMES);
    return (double)frames <= most ||
           report_error(
               report, STATUS_BAD_INPUT,
               "--export glb: %lld frames of this scene are past the format's limit of %s, "
               "in which %.0f fit; shorten the run, lower --fps, or export pc2",
               (long long)frames, most < MAX_FRAMES ? "4 GiB" : "2^32 morph weights", most);
}
