#include "world/pins.h"

#include "base/buckets.h"

// Metres that a point may be outside a box and still count: more than rounding, and than the
// roughness of a vertical grid.
static double box_tolerance(const ClothDef *cloth, const SceneCloth *from) {
    const SpringGrid *grid = &cloth->grid;
    if (from->file || from->orientation == 0)
        return 1e-5;
    return 1e-5 + 0.001 * (from->fabric ? grid->height / (grid->rows - 1) : 1);
}

typedef struct {
    const ClothDef *cloth;
    int32_t *owners; // by vertex: its entry, from 1
    int entry;
    bool chose_any;
} Chooser;

static void choose(Chooser *chooser, int vertex) {
    int point = chooser->cloth->weld_map ? chooser->cloth->weld_map[vertex] : vertex;
    if (point >= 0)
        chooser->owners[point] = chooser->entry + 1;
    chooser->chose_any |= point >= 0;
}

static void choose_by_box(Chooser *chooser, Bounds box, double tolerance, const char *path,
                          Report *report) {
    const Mesh *mesh = &chooser->cloth->mesh;
    for (int i = 0; i < mesh->vertex_count; i++) {
        Vec3 point = vec3_from(mesh->positions[i]);
        if (vec3_distance(point, vec3_min(vec3_max(point, box.low), box.high)) <=
            tolerance + 1e-7 * vec3_length(point))
            choose(chooser, i);
    }
    if (chooser->chose_any)
        return;
    Bounds all = mesh_bounds(mesh);
    report_error(report, STATUS_BAD_INPUT,
                 "%s.pinned.%d.box: it holds no point; the placed cloth spans [[%.4g, %.4g, %.4g], "
                 "[%.4g, %.4g, %.4g]]",
                 path, chooser->entry, all.low.x, all.low.y, all.low.z, all.high.x, all.high.y,
                 all.high.z);
}

static bool choose_by_number(Chooser *chooser, const SceneList *list, const char *path,
                             Report *report) {
    const int32_t *vertices = list->items;
    int count = chooser->cloth->mesh.vertex_count;
    for (int i = 0; i < list->count; i++) {
        if (vertices[i] >= count)
            return report_error(report, STATUS_BAD_INPUT,
                                "%s.pinned.%d.vertices: found %d; expected numbers from 0 to %d",
                                path, chooser->entry, vertices[i], count - 1);
        choose(chooser, vertices[i]);
    }
    return chooser->chose_any ||
           report_error(report, STATUS_BAD_INPUT,
                        "%s.pinned.%d.vertices: it names no vertex that a face uses", path,
                        chooser->entry);
}

static void choose_all(const ClothDef *cloth, const SceneCloth *from, int32_t *owners,
                       const char *path, Report *report) {
    const ScenePin *pins = from->pinned.items;
    for (int i = 0; i < from->pinned.count; i++) {
        Chooser chooser = {cloth, owners, i, false};
        if (pins[i].is_pair)
            choose(&chooser, pins[i].row * cloth->grid.columns + pins[i].column);
        else if (pins[i].vertices.items)
            choose_by_number(&chooser, &pins[i].vertices, path, report);
        else
            choose_by_box(&chooser, pins[i].box, box_tolerance(cloth, from), path, report);
    }
}

static Attachment attachment_of(const ScenePin *pin, const Mesh *mesh, const int32_t *vertices,
                                int count) {
    Bounds bounds = BOUNDS_EMPTY;
    for (int i = 0; i < count; i++)
        bounds = bounds_with(bounds, vec3_from(mesh->positions[vertices[i]]));
    return (Attachment){vertices, count, track_of(&pin->motion, bounds_centre(bounds)),
                        isnan(pin->release) ? INFINITY : pin->release};
}

static bool is_attachment(const ScenePin *pin) {
    return pin->motion.keyframes.count > 0 || !isnan(pin->release);
}

static bool distribute(ClothDef *cloth, const SceneList *list, Buckets chosen, Arena *arena) {
    const ScenePin *entries = list->items;
    int total = chosen.starts[list->count + 1] - chosen.starts[1];
    int32_t *pins = ARENA_NEW(arena, int32_t, total);
    Attachment *attachments = ARENA_NEW(arena, Attachment, list->count);
    if (arena->failed)
        return false;
    int32_t *held = pins + total; // attachments' vertices fill the array from its end
    for (int i = 0; i < list->count; i++) {
        int count = chosen.starts[i + 2] - chosen.starts[i + 1];
        bool fixed = !is_attachment(&entries[i]);
        held -= fixed ? 0 : count;
        memcpy(fixed ? pins + cloth->pin_count : held, chosen.items + chosen.starts[i + 1],
               (size_t)count * sizeof *pins);
        if (fixed)
            cloth->pin_count += count;
        else if (count > 0)
            attachments[cloth->attachment_count++] =
                attachment_of(&entries[i], &cloth->mesh, held, count);
    }
    cloth->pins = pins;
    cloth->attachments = attachments;
    return true;
}

bool pins_choose(ClothDef *cloth, const SceneCloth *from, const char *path, Arena *arena,
                 Report *report) {
    Arena scratch = {0};
    int32_t *owners = ARENA_NEW(&scratch, int32_t, cloth->mesh.vertex_count);
    if (owners)
        choose_all(cloth, from, owners, path, report);
    Buckets chosen =
        buckets_make(owners, cloth->mesh.vertex_count, from->pinned.count + 1, &scratch);
    bool ok = !scratch.failed && distribute(cloth, &from->pinned, chosen, arena);
    arena_free(&scratch);
    return ok;
}

double cloth_last_event(const ClothDef *cloth) {
    double end = 0;
    for (const Attachment *attachment = cloth->attachments;
         attachment < cloth->attachments + cloth->attachment_count; attachment++)
        end = fmax(end, isinf(attachment->release) ? track_end(&attachment->track)
                                                   : attachment->release);
    return end;
}
