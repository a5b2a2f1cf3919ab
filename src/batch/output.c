#include "batch/output.h"

#include "batch/manifest.h"
#include "batch/npy.h"
#include "batch/video.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const char TABLE_HEADER[] =
    "frame,step,time,geometry_hash,pixel_hash,max_strain,kinetic_energy\n";

struct Output {
    const World *world;
    Folder folder;
    Manifest manifest;
    int table;        // descriptor of frames.csv, which grows by whole rows
    off_t table_size; // up to the last frame that was added
    Draft positions;
    Video *video;
};

static size_t pose_bytes(const Output *output) {
    return (size_t)output->world->cloth.vertex_count * sizeof(Float3);
}

static bool start_table(Output *output, Report *report) {
    Draft draft;
    if (!draft_open(&draft, &output->folder, TABLE_NAME, report))
        return false;
    fputs(TABLE_HEADER, draft.stream);
    if (!draft_publish(&draft, report))
        return false;
    output->table_size = sizeof TABLE_HEADER - 1;
    output->table = openat(output->folder.descriptor, TABLE_NAME, O_WRONLY | O_APPEND | O_CLOEXEC);
    return output->table >= 0 || folder_fail(&output->folder, TABLE_NAME, report);
}

static void write_positions_header(Output *output) {
    const int shape[] = {output->manifest.frames, output->world->cloth.vertex_count, 3};
    npy_write_header(output->positions.stream, "<f4", shape, COUNT_OF(shape));
}

static bool start_npy(Output *output, Report *report) {
    const Mesh *cloth = &output->world->cloth;
    Draft triangles;
    if (!draft_open(&triangles, &output->folder, TRIANGLES_NAME, report))
        return false;
    npy_write_header(triangles.stream, "<i4", (int[]){cloth->triangle_count, 3}, 2);
    fwrite(cloth->triangles, sizeof(Triangle), (size_t)cloth->triangle_count, triangles.stream);
    if (!draft_publish(&triangles, report) ||
        !draft_open(&output->positions, &output->folder, POSITIONS_NAME, report))
        return false;
    // Unbuffered, a write that fails leaves nothing behind to spoil the header's.
    setvbuf(output->positions.stream, NULL, _IONBF, 0);
    write_positions_header(output);
    return draft_flush(&output->positions, report);
}

static void finish_npy(Output *output, Report *report) {
    FILE *stream = output->positions.stream;
    rewind(stream); // which also forgets the error of a frame that was cut short
    write_positions_header(output);
    if (ftruncate(fileno(stream),
                  NPY_HEADER_BYTES + output->manifest.frames * (off_t)pose_bytes(output)) == 0)
        draft_publish(&output->positions, report);
    else
        folder_fail(&output->folder, POSITIONS_NAME, report);
}

static void release(Output *output) {
    draft_discard(&output->positions);
    if (output->table >= 0)
        close(output->table);
    folder_close(&output->folder);
    free(output);
}

Output *output_open(const World *world, const RunOptions *options, Report *report) {
    Output *output = malloc(sizeof *output);
    if (!output) {
        report_no_memory(report);
        return NULL;
    }
    *output = (Output){.world = world,
                       .table = -1,
                       .manifest = {.status = RUN_RUNNING,
                                    .pictures = options->pictures,
                                    .export_npy = options->export_npy}};
    output->manifest.frames = (int)run_planned_frames(world, options);
    bool cleared =
        folder_open(&output->folder, options->folder, report) &&
        manifest_clear_folder(&output->manifest, &output->folder, options->force, report);
    output->manifest.frames = 0;
    if (!cleared || !manifest_write(&output->manifest, world, &output->folder, report)) {
        release(output);
        return NULL;
    }
    if (start_table(output, report) && (!options->export_npy || start_npy(output, report)) &&
        (!options->video || (output->video = video_start(options->video, world, report)) != NULL))
        return output;
    output_close(output, false, report);
    return NULL;
}

static bool add_row(Output *output, const Frame *frame, Report *report) {
    char pixel_hash[20] = "";
    if (frame->image)
        snprintf(pixel_hash, sizeof pixel_hash, "%016" PRIx64, frame->pixel_hash);
    return dprintf(output->table, "%d,%" PRId64 ",%.9g,%016" PRIx64 ",%s,%.6g,%.6g\n",
                   frame->number, frame->step, world_time(output->world, frame->step),
                   frame->geometry_hash, pixel_hash, frame->measures.max_strain,
                   frame->measures.kinetic_energy) > 0 ||
           folder_fail(&output->folder, TABLE_NAME, report);
}

static bool write_whole(Draft *draft, const void *data, size_t size, Report *report) {
    fwrite(data, 1, size, draft->stream);
    return draft_flush(draft, report);
}

bool output_add(Output *output, const Frame *frame, Report *report) {
    const Manifest *manifest = &output->manifest;
    Draft picture = {0};
    bool ok = !manifest->pictures ||
              (draft_open(&picture, &output->folder, picture_name(frame->number).text, report) &&
               write_whole(&picture, frame->png.data, frame->png.size, report));
    ok = ok && (!manifest->export_npy ||
                write_whole(&output->positions, frame->positions, pose_bytes(output), report));
    // The row comes before the picture's name, so that even a killed run has a record of every
    // picture that is its own.
    ok = ok && add_row(output, frame, report) &&
         (!manifest->pictures || draft_publish(&picture, report));
    if (!ok) {
        draft_discard(&picture);
        if (ftruncate(output->table, output->table_size) != 0)
            folder_fail(&output->folder, TABLE_NAME, report);
        return false;
    }
    output->table_size = lseek(output->table, 0, SEEK_CUR);
    output->manifest.frames++;
    output->manifest.steps = frame->step;
    // Pictures are worth finishing even if ffmpeg has died.
    return !output->video || video_add(output->video, frame->image) || manifest->pictures;
}

void output_close(Output *output, bool interrupted, Report *report) {
    // After one failure, the ones that follow from it would only hide the cause.
    Report echoes = {0};
    if (output->positions.stream)
        finish_npy(output, report->errors ? &echoes : report);
    if (output->video)
        video_finish(output->video, report->errors ? &echoes : report);
    output->manifest.status = report->errors ? RUN_FAILED
                              : interrupted  ? RUN_INTERRUPTED
                                             : RUN_COMPLETE;
    manifest_write(&output->manifest, output->world, &output->folder,
                   report->errors ? &echoes : report);
    release(output);
}
