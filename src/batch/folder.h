// An output folder, in which each file appears whole or not at all.
#pragma once

#include "base/file.h"

#include <stdio.h>

typedef struct {
    const char *path;
    int descriptor;
} Folder;

// Makes the folder and its parents if they are missing, and keeps other runs out of it.
bool folder_open(Folder *folder, const char *path, Report *report);
void folder_close(Folder *folder);

// As file_read.
int folder_read(const Folder *folder, const char *name, size_t limit, Arena *arena, Bytes *bytes);

// A file that is being written under a hidden name.
typedef struct {
    const Folder *folder;
    FILE *stream; // NULL once it is published or discarded
    char name[64];
    char hidden_name[96];
} Draft;

bool draft_open(Draft *draft, const Folder *folder, const char *name, Report *report);

// Reports any write to the stream that has failed.
bool draft_flush(Draft *draft, Report *report);

// Gives the file its name; or, if any write failed, reports that and discards it.
bool draft_publish(Draft *draft, Report *report);
void draft_discard(Draft *draft);

// A run that was killed may have left such a file.
bool draft_is_hidden_name(const char *name);

// Reports errno as the reason that a file could not be written, and returns false.
bool folder_fail(const Folder *folder, const char *name, Report *report);
