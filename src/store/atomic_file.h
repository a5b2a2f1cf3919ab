// Files that appear whole or not at all.
#pragma once

#include "store/ledger.h"

// A file that is being written under a hidden name.
typedef struct {
    const Folder *folder;
    FILE *stream;            // NULL once it is published or discarded
    char name[NAME_MAX + 2]; // one that is too long still fails when it is published
    char hidden_name[NAME_MAX + 1];
    bool keep_on_failure;    // it stays, hidden, if it cannot be published
    Fingerprint fingerprint; // for the ledger; if the writer leaves it unset, the file is read back
} AtomicFile;

bool atomic_file_open(AtomicFile *file, const Folder *folder, const char *name, Report *report);

// Takes a file, or a draft of it that a killed run left, and goes on after its first `size` bytes.
bool atomic_file_reopen(AtomicFile *file, const Folder *folder, const char *name, off_t size,
                        Report *report);

// As folder_peek, in what atomic_file_reopen would take.
int atomic_file_peek(const Folder *folder, const char *name, off_t offset, Bytes part);

// Reports any write to the stream that has failed.
bool atomic_file_flush(AtomicFile *file, Report *report);

// Gives the file its name; or, if any write failed, reports that and discards it.
bool atomic_file_commit(AtomicFile *file, Report *report);
void atomic_file_discard(AtomicFile *file);

// Each writes a whole file through a draft.
bool folder_publish(const Folder *folder, const char *name, Bytes content, Report *report);
bool file_publish(const char *path, Bytes content, Report *report);
bool folder_publish_ledger(const Folder *folder, const char *name, const Ledger *ledger,
                           Report *report);

// The name that a hidden draft, as a killed run may leave, was to get; NULL for any other file.
const char *atomic_file_final_name(const char *hidden_name);
