// Migrates the state of checkpoint format 1, which has a record of four-byte words for each vertex.
//
// With surface contact, two lists follow the records. They name primitives by their places in the
// trees of the version that wrote them, so they are dropped. The contacts then start cold, and
// sim_restore finds the intersections again.
#include "shell/stability.h"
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
    if (sim->def->cloths[cloth].model != &SPRINGS_MODEL) {
        columns[count++] = (Column){"REMA", sizeof(Float3)};
        columns[count++] = (Column){"MEMB", sizeof(Float3)};
    }
    if (sim->colliders.inside)
        columns[count++] = (Column){"INSD", sizeof(int32_t)};
    return count;
}

// Format 1 does not hold the substep that its velocities are measured in. So this is how
// version 1.0 divided a step: into collision steps of at most eight substeps each.
typedef struct {
    int collision_steps, substeps; // both in a step
} Division;

static Division divided(double collision_steps, double substeps, double step_seconds) {
    collision_steps = fmax(fmax(collision_steps, ceil(substeps / 8)),
                           ceil(step_seconds / REFERENCE_SECONDS - 1e-9));
    collision_steps = fmin(collision_steps, MAX_SUBSTEPS);
    return (Division){
        (int)collision_steps,
        (int)(collision_steps * ceil(clamp(substeps, 1, MAX_SUBSTEPS) / collision_steps))};
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The substep suited nine tenths of the area, and all but 12 and 1% of the vertices if well shaped.
static Division divide_for_fabric(const ClothDef *def, double step_seconds, Arena *scratch) {
    int count = def->mesh.vertex_count;
    Stability stability = stability_analyse(def, scratch);
    double *squares = ARENA_NEW(scratch, double, count);
    if (scratch->failed)
        return (Division){1, 1};
    double bending = stability_usual_frequency(&stability, stability.bending, 0.9);
    double usual = stability_usual_frequency(&stability, stability.membrane, 0.9);
    for (int i = 0; i < count; i++) {
        double actual = stability_frequency_squared(&stability, stability.sums[i], i);
        Stiffness well_shaped = stability_well_shaped(&def->fabric);
        squares[i] =
            actual > 0 ? fmin(actual, stability_frequency_squared(&stability, well_shaped, i)) : 0;
    }
    qsort(squares, (size_t)count, sizeof *squares, rising);
    double fine = sqrt(squares[max_int(0, count - 13 - (int)(0.01 * count))]);
    return divided(
        ceil(step_seconds * bending / sqrt(0.8)),
        ceil(step_seconds * fmax(usual, fine) / sqrt(3.9 / ((1 + 0.15) * (1 + 2 * 0.08)))),
        step_seconds);
}

// Springs without surface contact still have the substep that all springs had.
static Division divide_for_springs(ClothDef def, Timing timing, Arena *scratch) {
    def.has_short_ticks = false;
    return (Division){1, (int)def.model->plan(&def, timing, scratch)};
}

// Cloths with surface contact shared the finest division. Returns NULL if memory ran out.
static const double *find_substeps(const SimDef *def, Arena *arena) {
    double step_seconds = def->timing.step_seconds;
    double *seconds = ARENA_NEW(arena, double, def->cloth_count);
    Division shared = {1, 1};
    for (int i = 0; i < def->cloth_count && !arena->failed; i++) {
        const ClothDef *cloth = &def->cloths[i];
        Division own = cloth->model == &SPRINGS_MODEL
                           ? divide_for_springs(*cloth, def->timing, arena)
                           : divide_for_fabric(cloth, step_seconds, arena);
        seconds[i] = step_seconds / own.substeps;
        if (cloth->surface_contact)
            shared = (Division){max_int(shared.collision_steps, own.collision_steps),
                                max_int(shared.substeps, own.substeps)};
    }
    for (int i = 0; i < def->cloth_count && !arena->failed; i++) {
        if (def->cloths[i].surface_contact)
            seconds[i] = step_seconds /
                         divided(shared.collision_steps, shared.substeps, step_seconds).substeps;
    }
    return arena->failed ? NULL : seconds;
}

// Appends the records to `sections`, as section_append does. Returns the records' size.
static size_t transpose(const Sim *sim, const double *substeps, const char *records,
                        Bytes *sections) {
    size_t start = 0;
    for (int cloth = 0; cloth < sim->def->cloth_count; cloth++) {
        section_append_value(sections, "SUBS", cloth, &substeps[cloth], sizeof(double));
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
    const double *substeps = find_substeps(sim->def, arena);
    if (!substeps)
        return STATUS_SIMULATION_FAILED;
    Bytes sections = {0};
    size_t size = transpose(sim, substeps, NULL, &sections);
    if (sim_has_contact(sim->def)) {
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
    transpose(sim, substeps, state->data, &sections);
    *state = sections;
    return STATUS_OK;
}
