#include "base/motion.h"

#include "base/maths.h"

static Vec3 rotated(Vec3 point, Vec3 degrees) {
    point = maths_rotate(point, (Vec3){1, 0, 0}, degrees.x);
    point = maths_rotate(point, (Vec3){0, 1, 0}, degrees.y);
    return maths_rotate(point, (Vec3){0, 0, 1}, degrees.z);
}

Rigid rigid_make(Vec3 degrees, Vec3 translate) {
    return (Rigid){translate, rotated((Vec3){1, 0, 0}, degrees), rotated((Vec3){0, 1, 0}, degrees),
                   rotated((Vec3){0, 0, 1}, degrees)};
}

Rigid rigid_upright(Vec3 origin, Vec3 y) {
    Vec3 x = vec3_perpendicular(y);
    return (Rigid){origin, x, y, vec3_cross(x, y)};
}

Rigid rigid_combine(const Rigid *outer, const Rigid *inner) {
    return (Rigid){rigid_apply(outer, inner->origin), rigid_turn(outer, inner->x),
                   rigid_turn(outer, inner->y), rigid_turn(outer, inner->z)};
}

Rigid track_at(const Track *track, double time) {
    if (track->count == 0)
        return RIGID_IDENTITY;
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
    double share = to.time > from.time ? (time - from.time) / (to.time - from.time) : 0;
    Rigid rigid = rigid_make(vec3_mix(from.rotate, to.rotate, share),
                             vec3_mix(from.translate, to.translate, share));
    rigid.origin = vec3_add(rigid.origin, vec3_sub(track->pivot, rigid_turn(&rigid, track->pivot)));
    return rigid;
}
