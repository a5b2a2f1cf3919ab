// The stages that keep the points of a spring grid out of colliders, and within their tethers.
//
// Planes and spheres that stand still have the course's own response, which its scenes need. All
// other colliders go through contact/collider_planes.h.
#include "contact/collider_planes_lanes.h"
#include "springs/springs.h"

static const float PLANE_OFFSET = (float)MIN_OFFSET; // m that points keep from a plane

// Redoes this substep's move for points that ended `depth` below a surface: they go toward the
// surface instead, less friction, and leave it no faster than `max_speed`.
LANES_INLINE void slide(Particles particles, int slot, Mask touching, Floats3 normal, Floats depth,
                        float slip, float max_speed) {
    Floats3 velocity = load3(particles.velocity, slot);
    Floats lift = minimum(depth, maximum(max_speed - dot3(velocity, normal), splat(0)));
    Floats3 slid =
        choose3(touching, scale3(mul_add3(velocity, normal, lift), splat(slip)), velocity);
    store3(particles.velocity, slot, slid);
    store3(particles.position, slot, add3(load3(particles.position, slot), sub3(slid, velocity)));
}

static void collide_sphere(const Cloth *cloth, Particles particles, Range run,
                           const PosedCollider *sphere) {
    Float3 centre = sphere->point;
    float radius = sphere->radius;
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 outward = sub3(load3(particles.position, slot), splat3(centre));
        Floats squared = dot3(outward, outward);
        Mask inside = less(squared, splat(radius * radius)) & is_dynamic_lanes(cloth, slot);
        if (!any(inside))
            continue;
        Floats distance = length_from(squared);
        slide(particles, slot, inside, scale3(outward, 1.0F / distance), radius - distance,
              sphere->slip, springs_of(cloth)->static_colliders.max_depenetration_speed);
    }
}

LANES_INLINE Floats depth_in_offset(const PosedCollider *plane, Floats3 normal, Floats3 position) {
    return PLANE_OFFSET - dot3(sub3(position, splat3(plane->point)), normal);
}

// Contact starts at the offset, not at the plane. Cloth that fell through the offset and was lifted
// back would bounce for ever.
static void collide_plane(const Cloth *cloth, Particles particles, Range run, PosedCollider plane) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Floats3 normal = own_side_normal(&plane, slot);
        Floats depth = depth_in_offset(&plane, normal, load3(particles.position, slot));
        Mask touching = positive(depth) & is_dynamic_lanes(cloth, slot);
        if (any(touching))
            slide(particles, slot, touching, normal, depth, plane.slip, 0);
    }
}

void KERNEL(springs_collide_static)(Cloth *cloth, int band) {
    const StaticColliders *still = &springs_of(cloth)->static_colliders;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs_of(cloth)->lattice, band, colour);
        for (int i = 0; i < still->count; i++) {
            if (still->colliders[i].shape == SHAPE_PLANE)
                collide_plane(cloth, cloth->particles, run, still->colliders[i]);
            else
                collide_sphere(cloth, cloth->particles, run, &still->colliders[i]);
        }
    }
}

void KERNEL(springs_solve_collider_planes)(Cloth *cloth, int band) {
    const ColliderPlanes *planes = &springs_of(cloth)->planes;
    for (int colour = 0; colour < COLOURS && planes->collider_count > 0; colour++) {
        Range run = lattice_run(&springs_of(cloth)->lattice, band, colour);
        KERNEL(collider_planes_find)(planes, cloth, run, true);
        for (int slot = run.begin; slot < run.end; slot += LANES) {
            Floats3 velocity = load3(cloth->particles.velocity, slot);
            displace(cloth->particles, slot,
                     sub3(collider_planes_solve(planes, cloth, slot, velocity, FRICTION_SLIP),
                          velocity));
        }
    }
}

LANES_INLINE void pull_tether(Particles particles, int slot, Tether tether) {
    Floats3 span = sub3(load3(tether.anchor, slot), load3(particles.position, slot));
    Floats squared = dot3(span, span);
    Floats reach = load(tether.reach + slot);
    Mask taut = less(reach * reach, squared);
    if (__builtin_expect(any(taut), false))
        displace(particles, slot, scale3(span, only(taut, 1.0F - reach / square_root(squared))));
}

static void pull_tethers(const Springs *springs, Particles particles, Range run) {
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        for (int i = 0; i < TETHERS; i++) {
            if (i < springs->tether_count)
                pull_tether(particles, slot, springs->tethers[i]);
        }
    }
}

// Lifts points out of a plane's offset. That stops them, but gives them no speed away from it.
LANES_INLINE void lift_off_plane(Particles particles, int slot, Mask movable,
                                 const PosedCollider *plane) {
    Floats3 position = load3(particles.position, slot);
    Floats3 normal = own_side_normal(plane, slot);
    Floats depth = depth_in_offset(plane, normal, position);
    Mask sunk = positive(depth) & movable;
    if (!any(sunk))
        return;
    Floats3 velocity = load3(particles.velocity, slot);
    Floats braking = minimum(depth, maximum(-dot3(velocity, normal), splat(0)));
    store3(particles.position, slot, mul_add3(position, normal, only(sunk, depth)));
    store3(particles.velocity, slot, mul_add3(velocity, normal, only(sunk, braking)));
}

// In a sharp wedge, lifting a point off one plane can push it through another. Such a point stays
// where it was `before` the substep.
LANES_INLINE void undo_if_wedged(Particles particles, int slot, Mask movable,
                                 const PosedCollider *plane, Floats3 before) {
    Floats3 position = load3(particles.position, slot);
    Floats depth = depth_in_offset(plane, own_side_normal(plane, slot), position);
    Mask wedged = less(splat(PLANE_OFFSET / 2), depth) & movable;
    if (!any(wedged))
        return;
    store3(particles.position, slot, choose3(wedged, before, position));
    store3(particles.velocity, slot,
           choose3(wedged, splat3((Float3){0}), load3(particles.velocity, slot)));
}

// A lone plane makes no wedge. As a copy, which no store can change, it stays in registers.
static void keep_to_side(const Cloth *cloth, Particles particles, Range run, PosedCollider plane) {
    for (int slot = run.begin; slot < run.end; slot += LANES)
        lift_off_plane(particles, slot, is_dynamic_lanes(cloth, slot), &plane);
}

static void keep_to_sides(const Cloth *cloth, Particles particles, Range run) {
    const StaticColliders *still = &springs_of(cloth)->static_colliders;
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        Mask movable = is_dynamic_lanes(cloth, slot);
        Floats3 before = sub3(load3(particles.position, slot), load3(particles.velocity, slot));
        for (int i = 0; i < still->plane_count; i++)
            lift_off_plane(particles, slot, movable, &still->colliders[i]);
        for (int i = 0; i < still->plane_count - 1; i++)
            undo_if_wedged(particles, slot, movable, &still->colliders[i], before);
    }
}

// This stage runs last, so tethers hold, and no earlier stage can leave a point behind a plane.
void KERNEL(springs_project_constraints)(Cloth *cloth, int band) {
    const StaticColliders *still = &springs_of(cloth)->static_colliders;
    for (int colour = 0; colour < COLOURS; colour++) {
        Range run = lattice_run(&springs_of(cloth)->lattice, band, colour);
        if (springs_of(cloth)->tether_count > 0)
            pull_tethers(springs_of(cloth), cloth->particles, run);
        if (still->plane_count == 1)
            keep_to_side(cloth, cloth->particles, run, still->colliders[0]);
        else if (still->plane_count > 1)
            keep_to_sides(cloth, cloth->particles, run);
        if (!all_finite(cloth->particles.position, run))
            cloth->diverged = true;
    }
}
