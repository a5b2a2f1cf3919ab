// frames.csv, which has a row for each frame.
#pragma once

#include "batch/files.h"
#include "batch/folder.h"
#include "sim/sim.h"

typedef struct {
    int64_t step;
    uint64_t geometry_hash;
    bool drawn; // it has a pixel hash
    uint64_t pixel_hash;
    uint64_t pass_hashes[PASS_COUNT];
    SimMeasures measures;
    off_t end; // of its line in the file, or -1 if that has no newline; set by table_read
} Row;

typedef struct {
    Row *rows; // row k is frame k
    int count;
    unsigned passes; // that it has hashes of
    int bad_line;    // from 1: the first that is not as it should be, where the rows end; or 0
} Table;

// Starts the file with no rows.
bool table_create(const Folder *folder, unsigned passes, bool with_crossings, Report *report);

// Adds a row in one write, so that a killed run leaves no part of one. Sets errno on failure.
bool table_append(int descriptor, int frame, const Row *row, double time, unsigned passes);

// A missing file has no rows.
bool table_read(Table *table, const Folder *folder, Arena *arena, Report *report);

// Changes the text, which must be followed by a NUL. False if memory ran out.
bool table_parse(Table *table, Bytes text, Arena *arena);
