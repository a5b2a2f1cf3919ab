// An output folder, in which each file appears whole or not at all.
#pragma once

#include "base/file.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    char path[PATH_MAX];
    int descriptor;
} Folder;

typedef struct {
    char text[PATH_MAX];
} Path;

// A path's last name.
const char *path_name(const char *path);

// "/", or nothing if the folder's path ends in one.
const char *path_separator(const char *folder);

// Makes the folder and its parents if they are missing, and keeps other runs out of it.
bool folder_open(Folder *folder, const char *path, Report *report);
void folder_close(Folder *folder);

// Opens the folder of a file, making it if it is missing. Others may use it too.
bool folder_open_parent(Folder *folder, const char *path, Report *report);

// Fails, and says how to force it, if the folder has a file of this name.
bool folder_check_free(const Folder *folder, const char *name, Report *report);

// For a file that the user named, anywhere: sets its path from the folder, for the folder's record.
// Without `force` it fails if the file exists, unless the folder's `earlier` record had it too.
bool folder_claim(const Folder *folder, const char *path, const char *earlier, bool force,
                  Path *relative, Report *report);

// As file_read.
int folder_read(const Folder *folder, const char *name, size_t limit, Arena *arena, Bytes *bytes);

// A file that is being written under a hidden name.
typedef struct {
    const Folder *folder;
    FILE *stream;            // NULL once it is published or discarded
    char name[NAME_MAX + 2]; // one that is too long still fails when it is published
    char hidden_name[NAME_MAX + 1];
} Draft;

bool draft_open(Draft *draft, const Folder *folder, const char *name, Report *report);

// Reports any write to the stream that has failed.
bool draft_flush(Draft *draft, Report *report);

// Gives the file its name; or, if any write failed, reports that and discards it.
bool draft_publish(Draft *draft, Report *report);
void draft_discard(Draft *draft);

// Writes a whole file through a draft.
bool file_publish(const char *path, Bytes content, Report *report);

// A run that was killed may have left such a file.
bool draft_is_hidden_name(const char *name);

// Reports errno as the reason that a file could not be written, and returns false.
bool folder_fail(const Folder *folder, const char *name, Report *report);
