#include "contact/flypaper.h"

#include "mesh/topology.h"

#include <string.h>

// Jaws let go once they have slid past each other by this many of the cloth's spacings, and then
// trap it afresh if they still close on it. They cannot do that while they overlap, and so hold on
// for this many metres.
static const double MAX_SLIDE = 0.5;
static const double MAX_OVERLAPPING_SLIDE = 0.08;

// Fractions of the room that the layers need. They are trapped in the first, and are flattened with
// the room down to the second.
static const double TRAPPING_ROOM = 0.3;
static const double LEAST_ROOM = 0.2;

// A slot of fewer offsets than this would jam a triangle like a lever, so it traps too. Jaws
// that are too slippery to hold anything trap only in the least room.
static const double NARROW_SLOT = 1.3;
static const double SLIPPERY = 0.05; // the sum of their friction

// An edge that is this much longer than at rest spreads a trap, for up to so many times the
// overlap's depth and the cloth's spacing together.
static const float MAX_STRETCH = 1.03F;
static const double SPREAD = 2.5;

static const double FREEING_RATIO = 1.2; // of the room that traps

// Unless they are closing, cloth with any room slips between jaws that slide past each other faster
// than this many m/s. It also slips once it is pulled to this strain, times the sum of their
// friction.
static const double SLIDING_SPEED = 0.01;
static const double SLIPPING_STRAIN = 0.02;

static float edge_stretch(const Cloth *cloth, int first, int second) {
    Float3 span = float3_sub(vec3_array_get(cloth->particles.position, cloth->slot_of[first]),
                             vec3_array_get(cloth->particles.position, cloth->slot_of[second]));
    Float3 rest = float3_sub(cloth->def->mesh.positions[first], cloth->def->mesh.positions[second]);
    return float3_dot(span, span) / fmaxf(float3_dot(rest, rest), 1e-12F);
}

static double strain_at(Flypaper *flypaper, int point) {
    const Surfaces *surfaces = flypaper->surfaces;
    for (int i = 0; i < surfaces->mesh.cloth_count && !flypaper->has_stretches; i++) {
        const Cloth *cloth = surfaces->cloths[i];
        const Mesh *mesh = &cloth->def->mesh;
        float *stretches = flypaper->stretches + surfaces->mesh.objects[i].first_point;
        memset(stretches, 0, (size_t)cloth->slot_count * sizeof *stretches);
        for (int side = 0; side < 3 * mesh->triangle_count; side++) {
            int ends[2] = {side_vertex(mesh, side, 1), side_vertex(mesh, side, 2)};
            float stretch = edge_stretch(cloth, ends[0], ends[1]);
            for (int k = 0; k < 2; k++) {
                float *most = &stretches[cloth->slot_of[ends[k]]];
                *most = stretch > *most ? stretch : *most;
            }
        }
    }
    flypaper->has_stretches = true;
    return sqrtf(flypaper->stretches[point]) - 1;
}

// Whether jaws that leave this room hold a point fast, and not by friction alone.
static bool holds_fast(Flypaper *flypaper, int point, const Jaws *jaws, double room,
                       double thickness) {
    const Surfaces *surfaces = flypaper->surfaces;
    double offset = surfaces->mesh.objects[surfaces->mesh.point_objects[point]].offset;
    double friction = jaws_friction(jaws);
    if (room < LEAST_ROOM * thickness)
        return true;
    if (room >= fmax(TRAPPING_ROOM * thickness, NARROW_SLOT * offset) || friction <= SLIPPERY)
        return false;
    Vec3 move = vec3_scale(vec3_sub(jaws_move(jaws, 0), jaws_move(jaws, 1)),
                           1 / (surfaces->step.end_time - surfaces->step.time));
    double sliding = vec3_length(vec3_reject(move, jaws_axis(jaws)));
    return vec3_dot(move, jaws_axis(jaws)) > fmax(sliding / 2, SLIDING_SPEED) ||
           (sliding < SLIDING_SPEED && strain_at(flypaper, point) < SLIPPING_STRAIN * friction);
}

// How far a point moves along the axis, as the cloth is flattened. One that is far outside the jaws
// moves no further than they do.
static double flattening(const Jaws *jaws, Vec3 point, double thickness) {
    double room = fmax(jaws_room(jaws), LEAST_ROOM * thickness);
    double end_room = fmax(jaws_end_room(jaws), LEAST_ROOM * thickness);
    Vec3 base = vec3_mix(jaws->points[0].point, jaws->points[1].point, jaws_balance(jaws));
    double height = vec3_dot(vec3_sub(point, base), jaws_axis(jaws));
    return clamp(height / room, -1, 1) * (end_room - room);
}

static int collider_number(const Surfaces *surfaces, const ColliderMotion *motion) {
    return (int)(motion->state - surfaces->colliders->states);
}

static void set_path(Trap *trap, const Surfaces *surfaces, int point, const Jaws *jaws) {
    const Cloth *cloth = surfaces_cloth_of(surfaces, point);
    TrappedParticle *particle = &trap->particle;
    CollisionStep step = surfaces->step;
    Vec3 axis = jaws_axis(jaws);
    trap->from = vec3_from(vec3_array_get(cloth->particles.position, particle->slot));
    Vec3 place = vec3_add(trap->from, cloth->origin);
    Vec3 move =
        vec3_mul_add(jaws_carry(jaws, place), axis, flattening(jaws, place, particle->thickness));
    trap->velocity = vec3_scale(move, 1 / (step.end_time - step.time));
    trap->time = step.time;
    cloth->particles.is_dynamic[particle->slot] = 0;
    surfaces->holds[point] =
        jaws_end_room(jaws) < LEAST_ROOM * particle->thickness ? HOLD_ENGULFED : HOLD_TRAPPED;
}

static void trap_point(const Surfaces *surfaces, int point, const Jaws *jaws, double thickness) {
    Cloth *cloth = surfaces_cloth_of(surfaces, point);
    Trap trap = {.particle = {.slot = surfaces_slot_of(surfaces, point),
                              .colliders = {collider_number(surfaces, jaws->colliders[0]),
                                            collider_number(surfaces, jaws->colliders[1])},
                              .anchors = {collider_anchor(jaws->colliders[0], &jaws->points[0]),
                                          collider_anchor(jaws->colliders[1], &jaws->points[1])},
                              .thickness = (float)thickness}};
    set_path(&trap, surfaces, point, jaws);
    ARRAY_PUSH(&cloth->traps, trap);
}

bool flypaper_try_trap(Flypaper *flypaper, int point, const Jaws *jaws, double thickness) {
    if (!holds_fast(flypaper, point, jaws, jaws_end_room(jaws), thickness))
        return false;
    trap_point(flypaper->surfaces, point, jaws, thickness);
    return true;
}

static bool still_holds(const Jaws *jaws, Flypaper *flypaper, int point, double thickness) {
    const CollisionMesh *mesh = &flypaper->surfaces->mesh;
    double room = jaws_room(jaws);
    double slide = vec3_length(
        vec3_reject(vec3_sub(jaws->points[1].point, jaws->points[0].point), jaws_axis(jaws)));
    return holds_fast(flypaper, point, jaws, fmin(room, jaws_end_room(jaws)) / FREEING_RATIO,
                      thickness) &&
           vec3_dot(jaws->points[0].normal, jaws->points[1].normal) < 0 &&
           slide < (room > 0 ? MAX_SLIDE * mesh->spacings[point] : MAX_OVERLAPPING_SLIDE);
}

// A particle that is let go inside a mesh must be led out of it.
static void let_go(Cloth *cloth, int slot, const Jaws *jaws) {
    Vec3 place =
        vec3_add(vec3_from(vec3_array_get(cloth->particles.position, slot)), cloth->origin);
    cloth->particles.is_dynamic[slot] = 1;
    for (int k = 0; k < 2; k++) {
        const ColliderMotion *motion = jaws->colliders[k];
        ColliderState *state = motion->state;
        if (state->collider->shape != SHAPE_MESH || cloth->enclosing_meshes & state->side_bit)
            continue;
        PosedMesh mesh = collider_state_pose(state, motion->start.vertices);
        if (mesh_encloses(&mesh, transform_inverse_point(&motion->start.transform, place)))
            state->sides[cloth->first_particle + slot] |= state->side_bit;
    }
}

static Jaws jaws_of(const TrappedParticle *particle, const ColliderMotion *colliders) {
    Jaws jaws;
    for (int side = 0; side < 2; side++) {
        jaws.colliders[side] = &colliders[particle->colliders[side]];
        jaws.points[side] = collider_follow(jaws.colliders[side], particle->anchors[side]);
    }
    return jaws;
}

static bool overlap_deeply(const Jaws *jaws, const TrappedParticle *particle) {
    return jaws_room(jaws) < -particle->thickness / 2;
}

// Gives a free slot the jaws of an engulfed neighbour, if it is near where they overlap.
static void trap_with(const Surfaces *surfaces, int object, int slot, int neighbour,
                      const ColliderMotion *colliders) {
    const Cloth *cloth = surfaces->cloths[object];
    int point = surfaces->mesh.objects[object].first_point + slot;
    const Trap *trap = cloth->traps.items;
    while (trap < cloth->traps.items + cloth->traps.count - 1 && trap->particle.slot != neighbour)
        trap++;
    Jaws jaws = jaws_of(&trap->particle, colliders);
    Vec3 place =
        vec3_add(vec3_from(vec3_array_get(cloth->particles.position, slot)), cloth->origin);
    if (overlap_deeply(&jaws, &trap->particle) &&
        vec3_distance(place, jaws.points[0].point) <
            SPREAD * (surfaces->mesh.spacings[point] - jaws_room(&jaws)))
        trap_point(surfaces, point, &jaws, trap->particle.thickness);
}

// Around a deep overlap the two surfaces would pull the cloth opposite ways until it tore. So where
// it is stretched, it goes into them too.
static void spread_traps(const Surfaces *surfaces, int object, const ColliderMotion *colliders) {
    const Cloth *cloth = surfaces->cloths[object];
    const Mesh *mesh = &cloth->def->mesh;
    const uint8_t *holds = surfaces->holds + surfaces->mesh.objects[object].first_point;
    for (int i = 0; i < 6 * mesh->triangle_count && cloth->traps.count > 0; i++) {
        int ends[2] = {side_vertex(mesh, i / 2, 1 + i % 2), side_vertex(mesh, i / 2, 2 - i % 2)};
        int held = cloth->slot_of[ends[0]];
        int slot = cloth->slot_of[ends[1]];
        if (holds[held] != HOLD_ENGULFED || cloth->particles.is_dynamic[slot] == 0)
            continue;
        if (edge_stretch(cloth, ends[0], ends[1]) > MAX_STRETCH * MAX_STRETCH)
            trap_with(surfaces, object, slot, held, colliders);
    }
}

int flypaper_advance(Flypaper *flypaper) {
    const Surfaces *surfaces = flypaper->surfaces;
    const ColliderMotion *colliders = flypaper->colliders;
    int engulfed = -1;
    for (int i = 0; i < surfaces->mesh.cloth_count; i++) {
        Cloth *cloth = surfaces->cloths[i];
        int kept = 0;
        for (int k = 0; k < cloth->traps.count; k++) {
            Trap trap = cloth->traps.items[k];
            const TrappedParticle *particle = &trap.particle;
            int point = surfaces->mesh.objects[i].first_point + particle->slot;
            Jaws jaws = jaws_of(particle, colliders);
            if (!still_holds(&jaws, flypaper, point, particle->thickness)) {
                surfaces->holds[point] = HOLD_NONE;
                let_go(cloth, particle->slot, &jaws);
                continue;
            }
            if (engulfed < 0 && overlap_deeply(&jaws, particle))
                engulfed = point;
            set_path(&trap, surfaces, point, &jaws);
            cloth->traps.items[kept++] = trap;
        }
        if (kept < cloth->traps.count)
            cloth->def->model->clear_caches(cloth);
        cloth->traps.count = kept;
        if (engulfed >= 0)
            spread_traps(surfaces, i, colliders);
    }
    return engulfed;
}

void flypaper_yield(const Surfaces *surfaces) {
    for (int i = 0; i < surfaces->mesh.cloth_count; i++) {
        const Cloth *cloth = surfaces->cloths[i];
        for (int k = 0; k < cloth->traps.count; k++) {
            int slot = cloth->traps.items[k].particle.slot;
            int point = surfaces->mesh.objects[i].first_point + slot;
            surfaces->inv_mass[point] =
                (float)(1 / (cloth->unit_mass * cloth->particles.mass[slot]));
        }
    }
}
