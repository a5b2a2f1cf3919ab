#include "shell/fold_damping.h"

#include "base/disjoint_sets.h"
#include "base/maths.h"

#include <string.h>

// It holds sums by mass at first.
typedef struct RigidMotion {
    double mass;
    Vec3 centre, velocity, spin;
    Vec3 inertia[3]; // the rows of the tensor
} RigidMotion;

FoldDamping fold_damping_make(const Cloth *cloth, Arena *arena) {
    FoldDamping damping = {0};
    damping.pieces = cloth->def->fabric.damping > 0 ? cloth_find_pieces(cloth, arena) : NULL;
    if (!damping.pieces)
        return damping;
    damping.piece_count = sets_number(damping.pieces, cloth->slot_count);
    damping.motions = ARENA_NEW(arena, RigidMotion, damping.piece_count);
    return damping;
}

// The tensor of a point mass, added to these rows.
static void add_inertia(Vec3 rows[3], Vec3 arm, double mass) {
    double squared = vec3_dot(arm, arm);
    rows[0] = vec3_mul_add(rows[0], vec3_mul_add((Vec3){squared, 0, 0}, arm, -arm.x), mass);
    rows[1] = vec3_mul_add(rows[1], vec3_mul_add((Vec3){0, squared, 0}, arm, -arm.y), mass);
    rows[2] = vec3_mul_add(rows[2], vec3_mul_add((Vec3){0, 0, squared}, arm, -arm.z), mass);
}

// Turns the sums into a motion. Particles in one line are given no spin.
static void solve_motion(RigidMotion *motion) {
    motion->centre = vec3_scale(motion->centre, 1 / motion->mass);
    motion->velocity = vec3_scale(motion->velocity, 1 / motion->mass);
    Vec3 momentum =
        vec3_mul_add(motion->spin, vec3_cross(motion->centre, motion->velocity), -motion->mass);
    Vec3 *rows = motion->inertia;
    add_inertia(rows, motion->centre, -motion->mass);
    Vec3 cofactors[3] = {vec3_cross(rows[1], rows[2]), vec3_cross(rows[2], rows[0]),
                         vec3_cross(rows[0], rows[1])};
    double determinant = vec3_dot(rows[0], cofactors[0]);
    double trace = rows[0].x + rows[1].y + rows[2].z;
    motion->spin =
        vec3_scale((Vec3){vec3_dot(cofactors[0], momentum), vec3_dot(cofactors[1], momentum),
                          vec3_dot(cofactors[2], momentum)},
                   determinant > 1e-9 * trace * trace * trace && trace > 0 ? 1 / determinant : 0);
}

void fold_damping_apply(const FoldDamping *damping, const Cloth *cloth) {
    Particles particles = cloth->particles;
    memset(damping->motions, 0, (size_t)damping->piece_count * sizeof(RigidMotion));
    for (int slot = 0; slot < cloth->slot_count; slot++) {
        if (particles.is_dynamic[slot] == 0)
            continue;
        RigidMotion *sums = &damping->motions[damping->pieces[slot]];
        double mass = particles.mass[slot];
        Vec3 position = vec3_from(vec3_array_get(particles.position, slot));
        Vec3 velocity = vec3_from(vec3_array_get(particles.velocity, slot));
        sums->mass += mass;
        sums->centre = vec3_mul_add(sums->centre, position, mass);
        sums->velocity = vec3_mul_add(sums->velocity, velocity, mass);
        sums->spin = vec3_mul_add(sums->spin, vec3_cross(position, velocity), mass);
        add_inertia(sums->inertia, position, mass);
    }
    for (int i = 0; i < damping->piece_count; i++) {
        if (damping->motions[i].mass > 0)
            solve_motion(&damping->motions[i]);
    }
    double kept = maths_pow(1 - cloth->def->fabric.damping / 100,
                            cloth_update_seconds(cloth) / REFERENCE_SECONDS);
    for (int slot = 0; slot < cloth->slot_count; slot++) {
        if (particles.is_dynamic[slot] == 0)
            continue;
        const RigidMotion *motion = &damping->motions[damping->pieces[slot]];
        Vec3 arm = vec3_sub(vec3_from(vec3_array_get(particles.position, slot)), motion->centre);
        Vec3 rigid = vec3_add(motion->velocity, vec3_cross(motion->spin, arm));
        vec3_array_set(particles.velocity, slot,
                       float3_from(vec3_mix(
                           rigid, vec3_from(vec3_array_get(particles.velocity, slot)), kept)));
    }
}
