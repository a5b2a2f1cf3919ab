// Migrates the state of checkpoint format 1, which has a record of four-byte words for each vertex.
//
// With surface contact, two lists follow the records. They name primitives by their places in the
// trees of the version that wrote them, so they are dropped. The contacts then start cold, and
// sim_restore finds the intersections again.
#include "sim/internal.h"
#include "sim/sections.h"
#include "sim/state.h"

enum { IMPULSE_BYTES = 24, INTERSECTION_BYTES = 8 };

typedef struct {
    const char *tag;
    size_t size;
} Column;

// Lists the parts of a cloth's records, and returns how many there are.
static int list_columns(const Sim *sim, int cloth, Column columns[5]) {
    int count = 0;
    columns[count++] = (Column){"POSN", sizeof(Float3)};
    columns[count++] = (Column){"VELO", sizeof(Float3)};
    if (sim->def->cloths[cloth].model == &SHELL_MODEL) {
        columns[count++] = (Column){"REMA", sizeof(Float3)};
        columns[count++] = (Column){"MEMB", sizeof(Float3)};
    }
    if (sim->colliders.inside)
        columns[count++] = (Column){"INSD", sizeof(int32_t)};
    return count;
}

// Appends the records to `sections`, as section_append does. Returns the records' size.
static size_t transpose(const Sim *sim, const char *records, Bytes *sections) {
    size_t start = 0;
    for (int cloth = 0; cloth < sim->def->cloth_count; cloth++) {
        // Format 1 does not hold the substep. Cloths still get the one that version 1.0 gave them,
        // as the tests that resume its runs check.
        section_append_substep(sections, cloth, sim->cloths[cloth]->substep_seconds);
        Column columns[5];
        int column_count = list_columns(sim, cloth, columns);
        size_t vertices = (size_t)sim->def->cloths[cloth].mesh.vertex_count;
        size_t stride = 0;
        for (int k = 0; k < column_count; k++)
            stride += columns[k].size;
        size_t offset = start;
        for (int k = 0; k < column_count; offset += columns[k++].size) {
            char *to = section_append(sections, columns[k].tag, cloth, vertices * columns[k].size);
            for (size_t i = 0; to && i < vertices; i++)
                to = mempcpy(to, records + offset + i * stride, columns[k].size);
        }
        start += vertices * stride;
    }
    return start;
}

Status sim_migrate_format_1(const Sim *sim, Bytes *state, Arena *arena) {
    Bytes sections = {0};
    size_t size = transpose(sim, NULL, &sections);
    if (sim->contact) {
        uint32_t head[3] = {0}; // the lengths of the two lists, and a flag
        if (state->size >= size + sizeof head)
            memcpy(head, state->data + size, sizeof head);
        size +=
            sizeof head + (size_t)head[0] * IMPULSE_BYTES + (size_t)head[1] * INTERSECTION_BYTES;
    }
    if (state->size != size)
        return STATUS_BAD_INPUT;
    sections = (Bytes){ARENA_NEW(arena, char, sections.size), 0};
    if (!sections.data)
        return STATUS_SIMULATION_FAILED;
    transpose(sim, state->data, &sections);
    *state = sections;
    return STATUS_OK;
}
