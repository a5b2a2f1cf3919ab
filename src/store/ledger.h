// The ledger: a hidden file that says which scene file a folder's run came from, and what each of
// the run's files held when we wrote it. A file is entered before it gets its name, so the ledger
// covers a run that was killed too. docs/resuming.md has the format.
#pragma once

#include "base/array.h"
#include "store/file_names.h"
#include "store/folder.h"
#include "store/origin.h"

// Special values of a fingerprint's size.
enum {
    SIZE_SEALED = -1,  // the file has its own checksum; a PNG's bytes vary from run to run
    SIZE_GROWING = -2, // the run is adding to the file, so any content is ours
};

typedef struct {
    int64_t size;
    uint64_t hash; // leaves out a .npy file's header, as a pass's hash in frames.csv does
} Fingerprint;

// Computes the fingerprint of an open file. Returns 0 or an errno value.
int fingerprint_take(int descriptor, const char *name, Fingerprint *fingerprint);

typedef struct {
    FileName name;
    Fingerprint fingerprint;
    int order; // later entries have higher numbers
} LedgerEntry;

// A ledger starts as all zeros.
typedef struct {
    bool exists; // the folder has a ledger file
    Origin origin;
    Array(LedgerEntry) entries; // a name has several if replacing its file may have failed
} Ledger;

// Reads a ledger, and sorts its entries. A missing or damaged one has none. Call ledger_free
// afterwards, whatever the result.
bool ledger_read(Ledger *ledger, const Folder *folder, const char *name, Report *report);
void ledger_free(Ledger *ledger);

// Sort the ledger again before the next ledger_find. Check `entries.failed` afterwards.
void ledger_add(Ledger *ledger, const char *name, Fingerprint fingerprint);
void ledger_sort(Ledger *ledger);

// Returns the entries with this name, oldest first; or NULL if there are none.
const LedgerEntry *ledger_find(const Ledger *ledger, const char *name, int *count);

// Check the stream for errors afterwards.
void ledger_print(const Ledger *ledger, FILE *file);

// Adds a line to the ledger of a folder that keeps one. Sets errno on failure.
bool ledger_append(const Folder *folder, const char *name, Fingerprint fingerprint);
