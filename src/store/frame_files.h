// The files of one frame, which appear together or not at all.
#pragma once

#include "store/atomic_file.h"

// Set the folder and the frame, and leave the rest zero.
typedef struct {
    const Folder *folder;
    int frame;
    AtomicFile files[FRAME_FILES];
    int count;
} FrameFiles;

// Opens the frame's file of one kind, under a hidden name. Returns NULL on failure.
AtomicFile *frame_files_open(FrameFiles *files, FrameFile kind, Report *report);

// Adds a whole PNG file that has a seal.
bool frame_files_add_png(FrameFiles *files, FrameFile kind, Bytes png, Report *report);

// Gives every file its name. If one fails, those before it are removed again.
bool frame_files_commit(FrameFiles *files, Report *report);

// Removes the files that were not committed.
void frame_files_discard(FrameFiles *files);
