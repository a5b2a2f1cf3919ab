#include "base/transform.h"

#include "base/maths.h"

static Vec3 rotated(Vec3 point, Vec3 degrees) {
    point = maths_rotate(point, (Vec3){1, 0, 0}, degrees.x);
    point = maths_rotate(point, (Vec3){0, 1, 0}, degrees.y);
    return maths_rotate(point, (Vec3){0, 0, 1}, degrees.z);
}

Transform transform_from_euler(Vec3 degrees, Vec3 translate) {
    return (Transform){translate, rotated((Vec3){1, 0, 0}, degrees),
                       rotated((Vec3){0, 1, 0}, degrees), rotated((Vec3){0, 0, 1}, degrees)};
}

Transform transform_from_y_axis(Vec3 origin, Vec3 y) {
    Vec3 x = vec3_perpendicular(y);
    return (Transform){origin, x, y, vec3_cross(x, y)};
}

Transform transform_compose(const Transform *outer, const Transform *inner) {
    return (Transform){transform_point(outer, inner->origin), transform_vector(outer, inner->x),
                       transform_vector(outer, inner->y), transform_vector(outer, inner->z)};
}
