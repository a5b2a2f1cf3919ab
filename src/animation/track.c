#include "animation/track.h"

Transform track_at(const Track *track, double time) {
    if (track->count == 0)
        return TRANSFORM_IDENTITY;
    int passed = 0;
    for (int end = track->count; passed < end;) {
        int middle = (passed + end) / 2;
        if (track->keys[middle].time <= time)
            passed = middle + 1;
        else
            end = middle;
    }
    Keyframe from = passed > 0 ? track->keys[passed - 1] : (Keyframe){0};
    Keyframe to = passed < track->count ? track->keys[passed] : from;
    double fraction = to.time > from.time ? (time - from.time) / (to.time - from.time) : 0;
    Transform transform = transform_from_euler(vec3_mix(from.rotate, to.rotate, fraction),
                                               vec3_mix(from.translate, to.translate, fraction));
    transform.origin = vec3_add(transform.origin,
                                vec3_sub(track->pivot, transform_vector(&transform, track->pivot)));
    return transform;
}
