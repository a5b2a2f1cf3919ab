#include "store/ledger.h"

#include "formats/npy.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_LINE "clothsim-batch ledger 1"
#define ENTRY_FORMAT "%016" PRIx64 " %" PRId64 " %s\n"

int fingerprint_take(int descriptor, const char *name, Fingerprint *fingerprint) {
    *fingerprint = (Fingerprint){.size = lseek(descriptor, 0, SEEK_END)};
    if (fingerprint->size < 0)
        return errno;
    return file_hash(descriptor, strstr(name, ".npy") ? NPY_HEADER_BYTES : 0, fingerprint->size,
                     &fingerprint->hash);
}

void ledger_add(Ledger *ledger, const char *name, Fingerprint fingerprint) {
    LedgerEntry entry = {.fingerprint = fingerprint, .order = ledger->entries.count};
    snprintf(entry.name.text, sizeof entry.name.text, "%s", name);
    ARRAY_PUSH(&ledger->entries, entry);
}

static int by_name_and_order(const void *first, const void *second) {
    const LedgerEntry *a = first;
    const LedgerEntry *b = second;
    int by_name = strcmp(a->name.text, b->name.text);
    return by_name ? by_name : a->order - b->order;
}

void ledger_sort(Ledger *ledger) {
    if (ledger->entries.count > 0)
        qsort(ledger->entries.items, (size_t)ledger->entries.count, sizeof(LedgerEntry),
              by_name_and_order);
}

// Returns the next line that is not empty, without its ending; or NULL.
static char *next_line(char **rest) {
    char *line = NULL;
    while ((line = strsep(rest, "\r\n")) && !*line)
        continue;
    return line;
}

static void parse(Ledger *ledger, char *rest) {
    char *line = next_line(&rest);
    if (!line || strcmp(line, FIRST_LINE) != 0 || !(line = next_line(&rest)))
        return;
    ledger->exists = true;
    ledger->origin.absolute_path = strtoull(line, &line, 16);
    ledger->origin.relative_path = strtoull(line, &line, 16);
    snprintf(ledger->origin.name, sizeof ledger->origin.name, "%s", line + (*line == ' '));
    while ((line = next_line(&rest))) {
        Fingerprint fingerprint = {.hash = strtoull(line, &line, 16)};
        fingerprint.size = strtoll(line, &line, 10);
        if (*line == ' ' && is_output_name(line + 1))
            ledger_add(ledger, line + 1, fingerprint);
    }
    ledger_sort(ledger);
}

bool ledger_read(Ledger *ledger, const Folder *folder, const char *name, Report *report) {
    *ledger = (Ledger){0};
    Arena arena = {0};
    Bytes text = {0};
    int error = folder_read(folder, name, SIZE_MAX / 2, &arena, &text);
    if (!error)
        parse(ledger, text.data);
    arena_free(&arena);
    error = ledger->entries.failed ? ENOMEM : error;
    return !error || error == ENOENT || folder_fail_to_read(folder, name, error, report);
}

void ledger_free(Ledger *ledger) { ARRAY_FREE(&ledger->entries); }

const LedgerEntry *ledger_find(const Ledger *ledger, const char *name, int *count) {
    const LedgerEntry *entries = ledger->entries.items;
    int low = 0;
    for (int high = ledger->entries.count; low < high;) {
        int middle = low + (high - low) / 2;
        if (strcmp(entries[middle].name.text, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (*count = 0; low + *count < ledger->entries.count &&
                     strcmp(entries[low + *count].name.text, name) == 0;)
        ++*count;
    return *count > 0 ? entries + low : NULL;
}

void ledger_print(const Ledger *ledger, FILE *file) {
    const Origin *origin = &ledger->origin;
    const LedgerEntry *entries = ledger->entries.items;
    fprintf(file, FIRST_LINE "\n%016" PRIx64 " %016" PRIx64 " %s\n", origin->absolute_path,
            origin->relative_path, origin->name);
    for (int i = 0; i < ledger->entries.count; i++)
        fprintf(file, ENTRY_FORMAT, entries[i].fingerprint.hash, entries[i].fingerprint.size,
                entries[i].name.text);
}

bool ledger_append(const Folder *folder, const char *name, Fingerprint fingerprint) {
    return dprintf(folder->ledger, ENTRY_FORMAT, fingerprint.hash, fingerprint.size, name) > 0;
}
