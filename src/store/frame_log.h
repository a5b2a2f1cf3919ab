// frames.csv, which has a row for each frame.
#pragma once

#include "store/file_names.h"
#include "store/folder.h"

typedef struct {
    int64_t step;
    uint64_t geometry_hash;
    bool drawn; // it has a pixel hash
    uint64_t pixel_hash;
    uint64_t pass_hashes[PASS_COUNT];
    double max_strain;     // 0.1 is 10% over the rest length
    double kinetic_energy; // J; frame_log_read leaves it 0
    int crossings;         // -1 if the run does not count them
    off_t end; // of its line in the file, or -1 if that has no newline; set by frame_log_read
} FrameRecord;

typedef struct {
    FrameRecord *rows; // row k is frame k
    int count;
    unsigned passes; // that it has hashes of
    int bad_line;    // from 1: the first that is not as it should be, where the rows end; or 0
} FrameLog;

// Starts the file with no rows.
bool frame_log_create(const Folder *folder, unsigned passes, bool with_crossings, Report *report);

// Adds a row in one write, so that a killed run leaves no part of one. Sets errno on failure.
bool frame_log_append(int descriptor, int frame, const FrameRecord *row, double time,
                      unsigned passes);

// A missing file has no rows.
bool frame_log_read(FrameLog *log, const Folder *folder, Arena *arena, Report *report);

// Changes the text, which must be followed by a NUL. False if memory ran out.
bool frame_log_parse(FrameLog *log, Bytes text, Arena *arena);
