// An output folder.
#pragma once

#include "base/file.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    char path[PATH_MAX];
    int descriptor;
    bool shared;       // others may be writing the same files
    bool busy;         // it could not be opened, as another run has it
    bool durable;      // it holds progress that a power cut must not damage
    bool keeps_ledger; // each file that is published is first entered in the ledger
    int ledger;        // the ledger's descriptor
} Folder;

// A path's last name.
const char *path_name(const char *path);

// "/", or nothing if the folder's path ends in one.
const char *path_separator(const char *folder);

// Makes the folder and its parents if they are missing, and keeps other runs out of it.
bool folder_open(Folder *folder, const char *path, Report *report);
void folder_close(Folder *folder);

// The same, but it lets in others that share it.
bool folder_share(Folder *folder, const char *path, Report *report);

// Opens the folder of a file, making it if it is missing. Others may use it too.
bool folder_open_parent(Folder *folder, const char *path, Report *report);

// Fails, and says how to force it, if the folder has a file of this name.
bool folder_check_free(const Folder *folder, const char *name, Report *report);

// Reports that `count` of our files, this one first, were changed after we wrote them. Returns
// false.
bool folder_refuse_changed(const Folder *folder, const char *name, int count, Report *report);

// A plain file's size, or -1.
off_t folder_file_size(const Folder *folder, const char *name);

// A file that is missing already is no failure.
bool folder_remove(const Folder *folder, const char *name, Report *report);

// Opens a folder that exists, only to read it.
bool folder_look(Folder *folder, const char *path, Report *report);

// Close the listing with closedir. NULL on failure.
DIR *folder_list(const Folder *folder, Report *report);

// As file_read.
int folder_read(const Folder *folder, const char *name, size_t limit, Arena *arena, Bytes *bytes);

// Fills `part` from a place in a file. A negative offset counts from the end. Returns 0 or an errno
// value: ENOENT if the file is missing or too short.
int folder_peek(const Folder *folder, const char *name, off_t offset, Bytes part);

// Returns once all that was written to the folder is on the disk.
bool folder_sync(const Folder *folder, Report *report);

// Reports errno as the reason that a file could not be written, and returns false.
bool folder_fail(const Folder *folder, const char *name, Report *report);

// The same for a file that could not be read, given the errno value.
bool folder_fail_to_read(const Folder *folder, const char *name, int error, Report *report);
