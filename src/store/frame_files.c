#include "store/frame_files.h"

AtomicFile *frame_files_open(FrameFiles *files, FrameFile kind, Report *report) {
    AtomicFile *file = &files->files[files->count++];
    FileName name = frame_file_name(kind, files->frame);
    return atomic_file_open(file, files->folder, name.text, report) ? file : NULL;
}

bool frame_files_add_png(FrameFiles *files, FrameFile kind, Bytes png, Report *report) {
    AtomicFile *file = frame_files_open(files, kind, report);
    if (!file)
        return false;
    file->fingerprint.size = SIZE_SEALED;
    fwrite(png.data, 1, png.size, file->stream);
    return atomic_file_flush(file, report);
}

bool frame_files_commit(FrameFiles *files, Report *report) {
    int committed = 0;
    while (committed < files->count && atomic_file_commit(&files->files[committed], report))
        committed++;
    if (committed == files->count)
        return true;
    for (int i = 0; i < committed; i++)
        folder_remove(files->folder, files->files[i].name, &(Report){0});
    return false;
}

void frame_files_discard(FrameFiles *files) {
    for (int i = 0; i < files->count; i++)
        atomic_file_discard(&files->files[i]);
}
