#include "batch/table.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { HASH_DIGITS = 16 };

#define READ_COLUMNS "frame,step,time,geometry_hash,pixel_hash,"

bool table_create(const Folder *folder, bool with_crossings, Report *report) {
    char *header = with_crossings ? READ_COLUMNS "max_strain,kinetic_energy,crossings\n"
                                  : READ_COLUMNS "max_strain,kinetic_energy\n";
    return folder_publish(folder, TABLE_NAME, (Bytes){header, strlen(header)}, report);
}

bool table_append(int descriptor, int frame, const Row *row, double time, SimMeasures measures) {
    char pixel_hash[HASH_DIGITS + 1] = "";
    char crossings[16] = "";
    if (row->drawn)
        snprintf(pixel_hash, sizeof pixel_hash, "%016" PRIx64, row->pixel_hash);
    if (measures.crossings >= 0)
        snprintf(crossings, sizeof crossings, ",%d", measures.crossings);
    return dprintf(descriptor, "%d,%" PRId64 ",%.9g,%016" PRIx64 ",%s,%.6g,%.6g%s\n", frame,
                   row->step, time, row->geometry_hash, pixel_hash, measures.max_strain,
                   measures.kinetic_energy, crossings) > 0;
}

static bool read_hash(const char *text, uint64_t *hash) {
    *hash = strtoull(text, NULL, 16);
    return strspn(text, "0123456789abcdefABCDEF") == HASH_DIGITS && !text[HASH_DIGITS];
}

static bool read_row(char *line, int frame, Row *row) {
    enum { FRAME, STEP, TIME, GEOMETRY, PIXELS, READ };
    const char *cells[READ];
    for (int i = 0; i < READ; i++)
        cells[i] = strsep(&line, ",");
    if (!line)
        return false;
    row->step = strtoll(cells[STEP], NULL, 10);
    row->drawn = *cells[PIXELS];
    return strtol(cells[FRAME], NULL, 10) == frame &&
           read_hash(cells[GEOMETRY], &row->geometry_hash) &&
           (!row->drawn || read_hash(cells[PIXELS], &row->pixel_hash));
}

static void read_lines(Table *table, Bytes text) {
    bool after_header = false;
    char *rest = text.data;
    for (int number = 1; rest && !table->bad_line; number++) {
        char *line = strsep(&rest, "\n");
        Row *row = &table->rows[table->count];
        if (!line[strspn(line, " \t\r")])
            continue;
        if (after_header ? !read_row(line, table->count, row) : !strcasestr(line, READ_COLUMNS))
            table->bad_line = number;
        else if (after_header)
            table->rows[table->count++].end = rest ? rest - text.data : -1;
        after_header = true;
    }
}

bool table_read(Table *table, const Folder *folder, Arena *arena, Report *report) {
    *table = (Table){0};
    Bytes text = {0};
    int error = folder_read(folder, TABLE_NAME, SIZE_MAX / 2, arena, &text);
    if (error)
        return error == ENOENT || folder_fail_to_read(folder, TABLE_NAME, error, report);
    table->rows = ARENA_NEW(arena, Row, text.size / HASH_DIGITS + 1);
    if (table->rows)
        read_lines(table, text);
    return table->rows || report_no_memory(report);
}
