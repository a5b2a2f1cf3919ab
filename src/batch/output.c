#include "batch/output.h"

#include "batch/manifest.h"
#include "batch/npy.h"
#include "batch/video.h"

#include <fcntl.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

struct Output {
    const World *world;
    const Folder *folder;
    Manifest manifest;
    int table;        // descriptor of frames.csv, which grows by whole rows
    off_t table_size; // up to the last frame that was added
    Draft positions;
    Video *video;
    int video_frames;
};

static size_t pose_bytes(const Output *output) {
    return (size_t)output->world->cloth.vertex_count * sizeof(Float3);
}

static bool start_table(Output *output, const Start *start, Report *report) {
    const Folder *folder = output->folder;
    if (start->frames == 0 && !table_create(folder, report))
        return false;
    output->table_size = start->frames > 0 ? start->table.rows[start->frames - 1].end
                                           : folder_file_size(folder, TABLE_NAME);
    output->table = openat(folder->descriptor, TABLE_NAME, O_WRONLY | O_APPEND | O_CLOEXEC);
    return (output->table >= 0 && ftruncate(output->table, output->table_size) == 0) ||
           folder_fail(folder, TABLE_NAME, report);
}

static off_t positions_size(const Output *output) {
    return NPY_HEADER_BYTES + output->manifest.frames * (off_t)pose_bytes(output);
}

static void write_positions_header(Output *output) {
    const int shape[] = {output->manifest.frames, output->world->cloth.vertex_count, 3};
    npy_write_header(output->positions.stream, "<f4", shape, COUNT_OF(shape));
}

static bool start_npy(Output *output, Report *report) {
    const Mesh *cloth = &output->world->cloth;
    Draft triangles;
    if (!draft_open(&triangles, output->folder, TRIANGLES_NAME, report))
        return false;
    npy_write_header(triangles.stream, "<i4", (int[]){cloth->triangle_count, 3}, 2);
    fwrite(cloth->triangles, sizeof(Triangle), (size_t)cloth->triangle_count, triangles.stream);
    if (!draft_publish(&triangles, report))
        return false;
    if (output->manifest.frames > 0)
        return draft_reopen(&output->positions, output->folder, POSITIONS_NAME,
                            positions_size(output), report);
    if (!draft_open(&output->positions, output->folder, POSITIONS_NAME, report))
        return false;
    output->positions.precious = true;
    write_positions_header(output);
    return draft_flush(&output->positions, report);
}

static void finish_npy(Output *output, Report *report) {
    FILE *stream = output->positions.stream;
    __fpurge(stream); // of a frame that was cut short; and rewind forgets its error
    rewind(stream);
    write_positions_header(output);
    if (ftruncate(fileno(stream), positions_size(output)) == 0)
        draft_publish(&output->positions, report);
    else
        folder_fail(output->folder, POSITIONS_NAME, report);
}

static void release(Output *output) {
    draft_discard(&output->positions);
    if (output->table >= 0)
        close(output->table);
    free(output);
}

// Leaves the folder with the frames before the start, and with run.json saying that it is running.
// Until the table is cut, its rows still say which pictures are ours.
static bool take_over(Output *output, const RunOptions *options, const Start *start,
                      Report *report) {
    const Folder *folder = output->folder;
    Manifest planned = output->manifest;
    planned.frames = (int)run_planned_frames(output->world, options);
    if (!start->checkpoint.points)
        return manifest_clear_folder(&planned, folder, options->force, report) &&
               manifest_write(&output->manifest, output->world, folder, report);
    Manifest earlier = output->manifest;
    earlier.frames = start->table.count;
    return (options->force || manifest_check_others_files(&planned, &earlier, folder, report)) &&
           manifest_write(&output->manifest, output->world, folder, report) &&
           manifest_remove_files(&earlier, &output->manifest, folder, report);
}

Output *output_open(const World *world, const RunOptions *options, const Folder *folder,
                    const Start *start, Report *report) {
    Output *output = malloc(sizeof *output);
    if (!output) {
        report_no_memory(report);
        return NULL;
    }
    *output = (Output){
        .world = world,
        .folder = folder,
        .table = -1,
        .manifest = {.status = RUN_RUNNING,
                     .frames = start->frames,
                     .steps = start->frames > 0 ? start->table.rows[start->frames - 1].step : 0,
                     .pictures = options->pictures,
                     .export_npy = options->export_npy}};
    if (!take_over(output, options, start, report)) {
        release(output);
        return NULL;
    }
    if (start_table(output, start, report) && (!options->export_npy || start_npy(output, report)) &&
        (!options->video || (output->video = video_start(options->video, world, report)) != NULL))
        return output;
    output_close(output, false, report);
    return NULL;
}

bool output_replay(Output *output, Report *report) {
    const DrawList *looks = &output->world->looks;
    Arena arena = {0};
    DeepImage deep = {0};
    const char *path = arena_format(&arena, "%s/%s", output->folder->path,
                                    picture_name(output->video_frames).text);
    bool ok = path && image_load(path, "--resume", 4, &deep, report) &&
              ((deep.width == looks->width && deep.height == looks->height) ||
               report_error(report, STATUS_BAD_INPUT, "--resume: \"%s\" has been resized", path));
    Image image =
        ok ? image_from_deep(&deep, looks->backdrop == BACKDROP_TRANSPARENT ? 4 : 3, &arena)
           : (Image){0};
    if (arena.failed)
        ok = report_no_memory(report);
    if (ok) {
        video_add(output->video, &image);
        output->video_frames++;
    }
    free(deep.pixels);
    arena_free(&arena);
    return ok;
}

static bool add_row(Output *output, const Frame *frame, Report *report) {
    Row row = {frame->step, frame->geometry_hash, frame->image != NULL, frame->pixel_hash, 0};
    return table_append(output->table, frame->number, &row, world_time(output->world, frame->step),
                        frame->measures) ||
           folder_fail(output->folder, TABLE_NAME, report);
}

static bool write_whole(Draft *draft, const void *data, size_t size, Report *report) {
    fwrite(data, 1, size, draft->stream);
    return draft_flush(draft, report);
}

bool output_add(Output *output, const Frame *frame, Report *report) {
    const Manifest *manifest = &output->manifest;
    Draft picture = {0};
    bool ok = !manifest->pictures ||
              (draft_open(&picture, output->folder, picture_name(frame->number).text, report) &&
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
            folder_fail(output->folder, TABLE_NAME, report);
        return false;
    }
    output->table_size = lseek(output->table, 0, SEEK_CUR);
    output->video_frames = ++output->manifest.frames;
    output->manifest.steps = frame->step;
    // Pictures are worth finishing even if ffmpeg has died.
    return !output->video || video_add(output->video, frame->image) || manifest->pictures;
}

void output_close(Output *output, bool interrupted, Report *report) {
    // After one failure, the ones that follow from it would only hide the cause.
    Report echoes = {0};
    if (output->positions.stream)
        finish_npy(output, report->errors ? &echoes : report);
    if (output->video && output->video_frames < output->manifest.frames)
        video_abandon(output->video);
    if (output->video)
        video_finish(output->video, report->errors ? &echoes : report);
    output->manifest.status = report->errors ? RUN_FAILED
                              : interrupted  ? RUN_INTERRUPTED
                                             : RUN_COMPLETE;
    manifest_write(&output->manifest, output->world, output->folder,
                   report->errors ? &echoes : report);
    release(output);
}
