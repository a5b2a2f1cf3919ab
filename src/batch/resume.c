#include "batch/resume.h"

#include "batch/manifest.h"
#include "batch/npy.h"

static bool check_frames(const Start *start, const World *world, const RunOptions *options,
                         const Folder *folder, Report *report) {
    if (start->frames == 0)
        return true;
    if (start->table.count < start->frames || start->table.rows[start->frames - 1].end < 0)
        return checkpoint_refuse(folder, report, TABLE_NAME " lacks some of its first %d rows",
                                 start->frames);
    for (int frame = 0; frame < start->frames && options->pictures; frame++) {
        if (folder_file_size(folder, picture_name(frame).text) <= 0)
            return checkpoint_refuse(folder, report, "%s is missing or empty",
                                     picture_name(frame).text);
    }
    off_t pose_bytes = world->cloth.vertex_count * (off_t)sizeof(Float3);
    return !options->export_npy ||
           draft_size(folder, POSITIONS_NAME) >= NPY_HEADER_BYTES + start->frames * pose_bytes ||
           checkpoint_refuse(folder, report, POSITIONS_NAME " is missing or cut short");
}

// What the run needs of the time before the checkpoint that no file has kept; or NULL.
static const char *lost_past(const Start *start, const RunOptions *options) {
    if (options->video && !options->pictures && start->frames > 0)
        return "with --no-render, the video's earlier frames were not kept";
    if (options->pose_count > 0 && options->poses[0].step < start->checkpoint.step)
        return "the sheet shows a time before the checkpoint";
    return NULL;
}

bool resume_find_start(Start *start, const World *world, const RunOptions *options,
                       const Folder *folder, Arena *arena, Report *report) {
    *start = (Start){0};
    if (options->resume &&
        !checkpoint_read(&start->checkpoint, world, options, folder, arena, report))
        return false;
    if (!start->checkpoint.points)
        return true;
    int64_t interval = world->scene.simulation.steps_per_frame;
    start->frames =
        options->last_only ? 0 : (int)((start->checkpoint.step + interval - 1) / interval);
    const char *lost = lost_past(start, options);
    if (lost) {
        report_warning(report, "--resume starts again at step 0: %s", lost);
        *start = (Start){0};
        return true;
    }
    return table_read(&start->table, folder, arena, report) &&
           check_frames(start, world, options, folder, report);
}
