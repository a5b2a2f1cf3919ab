// Finds where two scenes differ.
#include "scene/fields.h"

#include <cJSON.h>

enum { SHOWN_BYTES = 64 };

// With every default filled in, and without what no frame depends on.
static Json *essence_of(const Json *json) {
    Arena arena = {0};
    Scene scene;
    scene_read(&scene, &(SceneSource){.root = (Json *)json}, &arena, &(Report){0});
    scene.schema = NULL;
    scene.simulation.seconds = 0;
    Json *essence = arena.failed ? NULL : scene_to_json(&scene);
    arena_free(&arena);
    return essence;
}

static Phrase shown(const cJSON *value) {
    Phrase phrase = {"not given"};
    if (value && !cJSON_PrintPreallocated((cJSON *)value, phrase.text, SHOWN_BYTES, false))
        return (Phrase){""};
    return phrase;
}

static Phrase describe(Phrase path, const cJSON *before, const cJSON *after) {
    Phrase was = shown(before);
    Phrase is = shown(after);
    if (*was.text && *is.text)
        PHRASE_ADD(path, " was %.64s and is %.64s", was.text, is.text);
    else
        PHRASE_ADD(path, " has changed");
    return path;
}

// Our own text has each key once, and in one order. cJSON_Compare lets close numbers pass.
static bool is_same(const cJSON *a, const cJSON *b) {
    if (!a || !b || a->type != b->type)
        return a == b;
    if (cJSON_IsString(a))
        return strcmp(a->valuestring, b->valuestring) == 0;
    const cJSON *x = a->child;
    const cJSON *y = b->child;
    while (x && is_same(x, y) && (!x->string || strcmp(x->string, y->string) == 0)) {
        x = x->next;
        y = y->next;
    }
    return !x && !y && a->valuedouble == b->valuedouble;
}

// For two values that differ: goes down to the first key that does.
static Phrase locate(Phrase path, const cJSON *before, const cJSON *after) {
    bool objects = cJSON_IsObject(before) && cJSON_IsObject(after);
    for (int side = 0; side < 2 && objects; side++) {
        for (const cJSON *member = (side ? before : after)->child; member; member = member->next) {
            const cJSON *was = json_member(before, member->string);
            const cJSON *is = json_member(after, member->string);
            if (!is_same(was, is)) {
                PHRASE_ADD(path, "%s%s", *path.text ? "." : "", member->string);
                return locate(path, was, is);
            }
        }
    }
    if (!cJSON_IsArray(before) || !cJSON_IsArray(after) || !cJSON_IsObject(before->child))
        return describe(path, before, after);
    int index = 0;
    for (before = before->child, after = after->child; before && after && is_same(before, after);
         index++) {
        before = before->next;
        after = after->next;
    }
    PHRASE_ADD(path, ".%d", index);
    return locate(path, before, after);
}

bool scene_difference(const Json *before, const Json *after, Phrase *difference) {
    *difference = (Phrase){""};
    if (!cJSON_IsObject(before) || !cJSON_IsObject(after)) {
        *difference = (Phrase){"one of them is not recorded"};
        return true;
    }
    Json *was = essence_of(before);
    Json *is = essence_of(after);
    bool ok = was && is;
    if (ok && !is_same(was, is))
        *difference = locate(*difference, was, is);
    json_free(was);
    json_free(is);
    return ok;
}
