#include "export/pose_file.h"

#include <stdio_ext.h>
#include <unistd.h>

bool pose_file_open(PoseFile *poses, const Folder *folder, int kept_frames, Report *report) {
    if (kept_frames > 0)
        return atomic_file_reopen(&poses->file, folder, poses->name,
                                  pose_file_offset(poses, kept_frames), report);
    if (!atomic_file_open(&poses->file, folder, poses->name, report))
        return false;
    poses->file.keep_on_failure = true;
    poses->write_header(poses->file.stream, poses->point_count, 0);
    return atomic_file_flush(&poses->file, report);
}

bool pose_file_add(PoseFile *poses, const Float3 *positions, Report *report) {
    fwrite(positions, 1, pose_file_pose_bytes(poses), poses->file.stream);
    return atomic_file_flush(&poses->file, report);
}

void pose_file_close(PoseFile *poses, int frames, Report *report) {
    FILE *stream = poses->file.stream;
    if (!stream)
        return;
    // After a failed write, this drops the rest of that pose and clears the stream's error.
    __fpurge(stream);
    rewind(stream);
    poses->write_header(stream, poses->point_count, frames);
    if (ftruncate(fileno(stream), pose_file_offset(poses, frames)) == 0) {
        atomic_file_commit(&poses->file, report);
    } else {
        folder_fail(poses->file.folder, poses->name, report);
        atomic_file_discard(&poses->file);
    }
}
