#include "world/styles.h"

#include "world/names.h"

void styles_check_names(const SceneCloth *from, const Model *model, const char *path,
                        Report *report) {
    NameArray known = {0};
    for (int i = 0; from->styles.count > 0 && i < model->part_count; i++)
        ARRAY_PUSH(&known, model->parts[i].name);
    for (int i = 0; i < from->styles.count; i++) {
        const SceneList *parts = &scene_style(from, i)->parts;
        ShortString own = {""};
        STRING_APPEND(own, "%s.styles.%d.parts", path, i);
        for (int k = 0; k < parts->count; k++)
            names_resolve(&known, ((const char **)parts->items)[k], own.text, "a part of the file",
                          report);
    }
    ARRAY_FREE(&known);
}

// As names_resolve does, it minds letter case only if some part has the very name.
static void mark_part(const Model *model, const char *name, int32_t *styles, int style) {
    const ModelPart *end = model->parts + model->part_count;
    bool is_exact = false;
    for (const ModelPart *part = model->parts; part < end; part++)
        is_exact |= strcmp(part->name, name) == 0;
    for (const ModelPart *part = model->parts; part < end; part++) {
        bool is_named = (is_exact ? strcmp : strcasecmp)(part->name, name) == 0;
        for (int i = part->first; is_named && i < part->end; i++)
            styles[i] = style;
    }
}

int32_t *styles_choose(const SceneCloth *from, const Model *model, StyleKey key, Arena *arena) {
    int32_t *styles = NULL;
    for (int i = 0; i < from->styles.count; i++) {
        const SceneStyle *style = scene_style(from, i);
        if (key == STYLE_FABRIC ? !style->fabric : !style->material)
            continue;
        styles = styles ? styles : ARENA_NEW(arena, int32_t, model->polygons.count);
        for (int k = 0; styles && k < style->parts.count; k++)
            mark_part(model, ((const char **)style->parts.items)[k], styles, i + 1);
    }
    return styles;
}
