// An output folder, in which each file appears whole or not at all.
#pragma once

#include "base/file.h"

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    char path[PATH_MAX];
    int descriptor;
    bool shared; // others may be writing the same files
    bool busy;   // it could not be opened, as another run has it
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

// A file that the user names, such as a video, may lie anywhere and outlive its run's folder. So it
// carries this text near its start or end, where its format allows a comment.
#define SIGNATURE "Made by clothsim-batch"

// Makes its folder, and checks that such a file can be written there. Without `force`, one that
// exists must have the signature.
bool file_check_replaceable(const char *path, bool force, Report *report);

// A plain file's size, or -1.
off_t folder_file_size(const Folder *folder, const char *name);

// A file that is missing already is no failure.
bool folder_remove(const Folder *folder, const char *name, Report *report);

// Opens a folder that exists, only to read it.
bool folder_look(Folder *folder, const char *path, Report *report);

// As file_read.
int folder_read(const Folder *folder, const char *name, size_t limit, Arena *arena, Bytes *bytes);

// Fills `part` from a place in a file. A negative offset counts from the end. Returns 0 or an errno
// value: ENOENT if the file is missing or too short.
int folder_peek(const Folder *folder, const char *name, off_t offset, Bytes part);

// A file that is being written under a hidden name.
typedef struct {
    const Folder *folder;
    FILE *stream;            // NULL once it is published or discarded
    char name[NAME_MAX + 2]; // one that is too long still fails when it is published
    char hidden_name[NAME_MAX + 1];
    bool precious; // it stays, hidden, if it cannot be published
} Draft;

bool draft_open(Draft *draft, const Folder *folder, const char *name, Report *report);

// Takes a file, or a draft of it that a killed run left, and goes on after its first `size` bytes.
bool draft_reopen(Draft *draft, const Folder *folder, const char *name, off_t size, Report *report);

// As folder_peek, in what draft_reopen would take.
int draft_peek(const Folder *folder, const char *name, off_t offset, Bytes part);

// Reports any write to the stream that has failed.
bool draft_flush(Draft *draft, Report *report);

// Gives the file its name; or, if any write failed, reports that and discards it.
bool draft_publish(Draft *draft, Report *report);
void draft_discard(Draft *draft);

// Each writes a whole file through a draft.
bool folder_publish(const Folder *folder, const char *name, Bytes content, Report *report);
bool file_publish(const char *path, Bytes content, Report *report);

// The name that a hidden draft, as a killed run may leave, was to get; NULL for any other file.
const char *draft_name_behind(const char *hidden_name);

// Reports errno as the reason that a file could not be written, and returns false.
bool folder_fail(const Folder *folder, const char *name, Report *report);

// The same for a file that could not be read, given the errno value.
bool folder_fail_to_read(const Folder *folder, const char *name, int error, Report *report);
