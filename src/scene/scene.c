#include "scene/scene.h"

const char *scene_shape_name(SceneShape shape) {
    static const char *const names[] = {"sphere", "box", "capsule", "mesh", "plane"};
    return names[shape];
}

static ShortString item_path(const char *key, const SceneList *list, int index) {
    ShortString path = {""};
    STRING_APPEND(path, list->count > 1 ? "%s.%d" : "%s", key, index);
    return path;
}

ShortString scene_cloth_path(const Scene *scene, int index) {
    return item_path("cloth", &scene->cloth, index);
}

ShortString scene_collider_path(const Scene *scene, SceneShape shape, int index) {
    return item_path(scene_shape_name(shape), &scene->colliders[shape], index);
}
