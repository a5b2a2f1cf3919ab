#include "cloth/cloth_lanes.h"

LANES_INLINE Vec3 largest_lanes(Floats3 a) {
    return (Vec3){largest_lane(a.x), largest_lane(a.y), largest_lane(a.z)};
}

ClothExtent KERNEL(cloth_extent)(const Cloth *cloth) {
    Floats3 none = splat3((Float3){-INFINITY, -INFINITY, -INFINITY});
    Floats3 highest = none;
    Floats3 lowest = none; // negated
    Floats squared_speed = splat(0);
    for (int slot = 0; slot < cloth->slot_count; slot += LANES) {
        Mask is_used = positive(load(cloth->particles.mass + slot));
        Floats3 position = load3(cloth->particles.position, slot);
        Floats3 velocity = load3(cloth->particles.velocity, slot);
        highest = maximum3(highest, choose3(is_used, position, none));
        lowest = maximum3(lowest, choose3(is_used, scale3(position, splat(-1)), none));
        squared_speed = maximum(squared_speed, dot3(velocity, velocity));
    }
    return (ClothExtent){{vec3_sub(cloth->origin, largest_lanes(lowest)),
                          vec3_add(cloth->origin, largest_lanes(highest))},
                         sqrtf(largest_lane(squared_speed)) / cloth->substep_seconds};
}
