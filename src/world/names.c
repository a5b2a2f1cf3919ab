#include "world/names.h"

#include <strings.h>

enum { SHOWN_NAMES = 8 };

static bool is_shown(const char *const *shown, int count, const char *name) {
    bool any = false;
    for (int i = 0; i < count; i++)
        any |= strcmp(shown[i], name) == 0;
    return any;
}

static ShortString list_some(const NameArray *known) {
    const char *shown[SHOWN_NAMES];
    ShortString list = {""};
    for (int i = 0, count = 0; i < known->count; i++) {
        const char *name = known->items[i];
        if (!*name || is_shown(shown, count, name))
            continue;
        if (count == SHOWN_NAMES || strlen(list.text) > sizeof list.text / 2) {
            STRING_APPEND(list, " and more, which `check` lists");
            break;
        }
        STRING_APPEND(list, "%s\"%.50s\"", count > 0 ? ", " : "", name);
        shown[count++] = name;
    }
    return *list.text ? list : (ShortString){"none with a name"};
}

const char *names_resolve(const NameArray *known, const char *wanted, const char *path,
                          const char *what, Report *report) {
    const char *found = NULL;
    const char *other = NULL;
    for (int i = 0; i < known->count; i++) {
        const char *name = known->items[i];
        if (strcmp(name, wanted) == 0)
            return name;
        if (strcasecmp(name, wanted) != 0)
            continue;
        found = found ? found : name;
        other = strcmp(found, name) != 0 ? name : other;
    }
    if (known->failed)
        report_no_memory(report);
    else if (other)
        report_error(report, STATUS_BAD_INPUT,
                     "%s: \"%.80s\" could be \"%.80s\" or \"%.80s\"; match the letter case", path,
                     wanted, found, other);
    else if (!found)
        report_error(report, STATUS_BAD_INPUT, "%s: found \"%.80s\"; expected %s; there %s %s",
                     path, wanted, what, known->count == 1 ? "is" : "are", list_some(known).text);
    return other || known->failed ? NULL : found;
}

void names_add_parts(NameArray *names, const Model *model) {
    for (const ModelPart *part = model->parts; part < model->parts + model->part_count; part++) {
        if (part->end > part->first)
            ARRAY_PUSH(names, part->name);
    }
}

void names_add_joints(NameArray *names, const Model *model) {
    for (int i = 0; model->rig && i < model->rig->node_count; i++) {
        const RigNode *node = &model->rig->nodes[model->rig->order[i]];
        if (node->is_joint)
            ARRAY_PUSH(names, node->name);
    }
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void names_sort(NameArray *names) {
    int count = names->count;
    if (count > 0)
        qsort(names->items, (size_t)count, sizeof *names->items, by_text);
    names->count = 0;
    for (int i = 0; i < count; i++) {
        if (i + 1 == count || strcmp(names->items[i], names->items[i + 1]) != 0)
            names->items[names->count++] = names->items[i];
    }
}

void names_mark_part(const Model *model, const char *name, bool *polygons) {
    for (const ModelPart *part = model->parts; part < model->parts + model->part_count; part++) {
        if (strcmp(part->name, name) == 0)
            memset(polygons + part->first, true, (size_t)(part->end - part->first));
    }
}

int names_find_collider(const World *world, const char *name) {
    for (int i = 0; i < world->scene_collider_count; i++) {
        const ColliderSource *source = &world->collider_sources[i];
        ShortString full = {""};
        STRING_APPEND(full, "%s.%d", shape_name(source->shape, 1), source->index);
        if (strcasecmp(name, full.text) == 0 ||
            strcasecmp(name,
                       scene_collider_path(&world->scene, source->shape, source->index).text) == 0)
            return i;
    }
    return -1;
}
