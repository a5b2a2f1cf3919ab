#include "run/output.h"

#include "export/cameras.h"
#include "export/exports.h"
#include "export/video.h"
#include "formats/npy.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct Output {
    const World *world;
    Folder *folder;
    Manifest manifest;
    int table;        // descriptor of frames.csv, which grows by whole rows
    off_t table_size; // up to the last frame that was added
    Exports exports;
    Video *video;
    int video_frames;
};

static bool start_table(Output *output, const ResumePoint *start, Report *report) {
    const Folder *folder = output->folder;
    if (start->frames == 0 && !frame_log_create(folder, output->manifest.outputs.passes,
                                                output->world->physics.contact_steps > 0, report))
        return false;
    output->table_size = start->frames > 0 ? start->table.rows[start->frames - 1].end
                                           : folder_file_size(folder, FRAME_LOG_NAME);
    output->table = openat(folder->descriptor, FRAME_LOG_NAME, O_WRONLY | O_APPEND | O_CLOEXEC);
    return (output->table >= 0 && ftruncate(output->table, output->table_size) == 0) ||
           folder_fail(folder, FRAME_LOG_NAME, report);
}

static void release(Output *output) {
    exports_free(&output->exports);
    if (output->table >= 0)
        close(output->table);
    free(output);
}

static void check_next_picture(const Manifest *planned, const Folder *folder, Report *report) {
    FileName next = picture_name(planned->frames);
    if (planned->outputs.pictures && folder_file_size(folder, next.text) >= 0)
        report_warning(report, "%s in %s is not from this run, but follows its last frame",
                       next.text, folder->path);
}

// Leaves the folder with the frames before the start, and with run.json saying that it is running.
static bool take_over(Output *output, Occupant *occupant, const RunOptions *options,
                      const ResumePoint *start, Report *report) {
    const Folder *folder = output->folder;
    Origin origin = run_origin(options, folder);
    Manifest planned = output->manifest;
    planned.frames = (int)run_planned_frames(output->world, options);
    if (!occupant_check_inputs(folder, options->inputs, &planned, report) ||
        !(options->force || occupant_check_room(occupant, &planned, report)))
        return false;
    if (start->checkpoint.state.data)
        return occupant_open_ledger(occupant, &origin, report) &&
               manifest_write(&output->manifest, output->world, folder, report) &&
               occupant_trim(occupant, &output->manifest, report);
    if (!folder_remove(folder, CHECKPOINT_NAME, report) || !occupant_remove(occupant, report))
        return false;
    check_next_picture(&planned, folder, report);
    return occupant_open_ledger(occupant, &origin, report) &&
           manifest_write(&output->manifest, output->world, folder, report);
}

Output *output_open(const World *world, const RunOptions *options, Occupant *occupant,
                    const ResumePoint *start, Report *report) {
    Folder *folder = occupant->folder;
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
                     .outputs = options->outputs}};
    if (!exports_prepare(&output->exports, world, options->outputs.exports, report) ||
        !take_over(output, occupant, options, start, report)) {
        release(output);
        return NULL;
    }
    if (start_table(output, start, report) &&
        exports_open(&output->exports, folder, start->frames, start->checkpoint.state.data,
                     report) &&
        (!options->video || (output->video = video_start(options->video, world, report)) != NULL))
        return output;
    output_close(output, false, report);
    return NULL;
}

bool output_replay(Output *output, Report *report) {
    const DrawList *draw_list = &output->world->draw_list;
    Arena arena = {0};
    DeepImage deep = {0};
    const char *path = arena_format(&arena, "%s/%s", output->folder->path,
                                    picture_name(output->video_frames).text);
    bool ok = path && image_load(path, "--resume", 4, &deep, report) &&
              ((deep.width == draw_list->width && deep.height == draw_list->height) ||
               report_error(report, STATUS_BAD_INPUT, "--resume: \"%s\" has been resized", path));
    Image image =
        ok ? image_from_deep(&deep, draw_list->backdrop == BACKDROP_TRANSPARENT ? 4 : 3, &arena)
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
    return frame_log_append(output->table, frame->number, &frame->row,
                            world_time(output->world, frame->row.step),
                            output->manifest.outputs.passes) ||
           folder_fail(output->folder, FRAME_LOG_NAME, report);
}

static bool draft_file(AtomicFile *draft, const Output *output, const Frame *frame, FrameFile kind,
                       Report *report) {
    if (!atomic_file_open(draft, output->folder, frame_file_name(kind, frame->number).text, report))
        return false;
    if (frame_file_is_png(kind))
        draft->fingerprint.size = SIZE_SEALED;
    else if (kind != FILE_OBJ) // reading a pass back would cost a fifth of its time
        draft->fingerprint =
            (Fingerprint){NPY_HEADER_BYTES + (int64_t)frame->passes->pixels[kind].size,
                          frame->row.pass_hashes[kind]};
    if (kind == FILE_PICTURE)
        fwrite(frame->png.data, 1, frame->png.size, draft->stream);
    else if (kind == FILE_OBJ)
        exports_write_obj(&output->exports, frame->positions, draft->stream);
    else
        frame_write_pass(frame, (PassKind)kind, draft->stream);
    return atomic_file_flush(draft, report);
}

// The files get their names only once all of them, and the row, are written.
static bool write_frame(Output *output, const Frame *frame, Report *report) {
    AtomicFile drafts[FRAME_FILES] = {0};
    int count = 0;
    bool ok = true;
    for (FrameFile kind = 0; kind < FRAME_FILES && ok; kind++) {
        if (has_frame_file(output->manifest.outputs, kind))
            ok = draft_file(&drafts[count++], output, frame, kind, report);
    }
    ok = ok && exports_add_pose(&output->exports, frame->positions, report) &&
         add_row(output, frame, report);
    int published = 0;
    while (ok && published < count && (ok = atomic_file_commit(&drafts[published], report)))
        published++;
    for (int i = 0; i < count && !ok; i++) {
        if (i < published)
            folder_remove(output->folder, drafts[i].name, &(Report){0});
        atomic_file_discard(&drafts[i]);
    }
    return ok;
}

bool output_add(Output *output, const Frame *frame, Report *report) {
    if (!write_frame(output, frame, report)) {
        if (ftruncate(output->table, output->table_size) != 0)
            folder_fail(output->folder, FRAME_LOG_NAME, report);
        return false;
    }
    output->table_size = lseek(output->table, 0, SEEK_CUR);
    output->video_frames = ++output->manifest.frames;
    output->manifest.steps = frame->row.step;
    // Pictures are worth finishing even if ffmpeg has died.
    return !output->video || video_add(output->video, frame->image) ||
           output->manifest.outputs.pictures;
}

void output_close(Output *output, bool interrupted, Report *report) {
    // After one failure, the ones that follow from it would only hide the cause.
    Report echoes = {0};
    exports_close(&output->exports, output->manifest.frames, report);
    if (output->manifest.outputs.passes)
        cameras_write(&output->manifest, output->world, output->folder,
                      report->errors ? &echoes : report);
    if (output->video && output->video_frames < output->manifest.frames)
        video_abandon(output->video);
    if (output->video)
        video_finish(output->video, report->errors ? &echoes : report);
    output->manifest.status = report->errors ? RUN_FAILED
                              : interrupted  ? RUN_INTERRUPTED
                                             : RUN_COMPLETE;
    manifest_write(&output->manifest, output->world, output->folder,
                   report->errors ? &echoes : report);
    // After a failure, a file may still be as an earlier entry of the ledger has it.
    if (!report->errors)
        occupant_close_ledger(output->folder, report);
    release(output);
}
