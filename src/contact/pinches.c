#include "contact/pinches.h"

#include <string.h>

enum { MAX_LAYERS = 12 };

// Jaws begin to press on the cloth's nap in this fraction of the room that it needs. The pressure
// then rises by this many pascals for each whole room that is lost.
static const double GRIPPING_ROOM = 1 + SKIN_FRACTION;
static const double STIFFNESS = 5000;

static const double SLIDING =
    3; // jaws slide if they move this many times as far across as together

// Fractions of the offset.
static const double SAME_LAYER = 0.05; // between two hits of one ray
static const double TOUCHING = 0.1;    // between two colliders

// The fraction of its offsets that cloth gives up in this fraction of the room that it needs. That
// leaves it some play, so that the constraints can always be met.
static float compression_for(double room) {
    return (float)(1 - clamp(fmax(1.5 * room - 0.5, 0.6 * room), 0.18, 1));
}

void pinches_init(Pinches *pinches, const Surfaces *surfaces, Arena *arena) {
    *pinches = (Pinches){0};
    if (!collider_set_can_pinch(surfaces->colliders))
        return;
    pinches->colliders = ARENA_NEW(arena, ColliderMotion, surfaces->colliders->count);
    pinches->flypaper = (Flypaper){surfaces, pinches->colliders,
                                   ARENA_NEW(arena, float, surfaces->mesh.point_count), false};
}

static void pose_colliders(Pinches *pinches, const Surfaces *surfaces) {
    for (int i = 0; i < surfaces->colliders->count && !pinches->is_posed; i++)
        pinches->colliders[i] = collider_motion(&surfaces->colliders->states[i],
                                                surfaces->step.time, surfaces->step.end_time);
    pinches->is_posed = true;
}

void pinches_begin_step(Pinches *pinches, const Surfaces *surfaces) {
    pinches->is_posed = pinches->has_traps = pinches->flypaper.has_stretches = false;
    pinches->deep_point = -1;
    for (int i = 0; i < surfaces->mesh.cloth_count; i++) {
        Cloth *cloth = surfaces->cloths[i];
        Squeeze *squeeze = &cloth->squeeze;
        if (squeeze->is_active) {
            memset(squeeze->compression, 0, (size_t)cloth->slot_count * sizeof(float));
            memset(squeeze->grip, 0, (size_t)cloth->slot_count * sizeof(float));
        }
        squeeze->is_active = cloth->traps.count > 0;
        pinches->has_traps |= cloth->traps.count > 0;
    }
    pinches->has_compression = pinches->has_traps;
    if (!pinches->has_traps)
        return;
    pose_colliders(pinches, surfaces);
    pinches->deep_point = flypaper_advance(&pinches->flypaper);
    for (int i = 0; i < surfaces->mesh.cloth_count; i++) {
        const Cloth *cloth = surfaces->cloths[i];
        for (int k = 0; k < cloth->traps.count; k++)
            cloth->squeeze.compression[cloth->traps.items[k].particle.slot] = compression_for(0);
    }
}

// Where a segment passes through an object's triangles, at the collision step's start.
typedef struct {
    Vec3 ends[2];
    int count;
    double fractions[4 * MAX_LAYERS]; // of the way along
    int triangles[4 * MAX_LAYERS];
} Hits;

static void add_hits(Hits *hits, const CollisionMesh *mesh, BvhNode node) {
    Bounds box = {{node.box->low[0], node.box->low[1], node.box->low[2]},
                  {node.box->high[0], node.box->high[1], node.box->high[2]}};
    if (!bounds_overlap(box, (Bounds){vec3_min(hits->ends[0], hits->ends[1]),
                                      vec3_max(hits->ends[0], hits->ends[1])}))
        return;
    for (int k = 0; k < 2 && node.count > 1; k++)
        add_hits(hits, mesh, bvh_child(node, k));
    for (int column = 0; node.count == 1 && column < node.leaves->count; column++) {
        Vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = vec3_of(mesh->start[node.leaves->corners[k][column]]);
        EdgeTriangleHit hit;
        if (hits->count < COUNT_OF(hits->triangles) &&
            intersect_edge_triangle(hits->ends, corners, &hit)) {
            hits->fractions[hits->count] = hit.fraction;
            hits->triangles[hits->count++] = MAX_LANES * node.leaves->number + column;
        }
    }
}

// A pressed pair, as seen from its collider.
typedef struct {
    const CollisionObject *solid, *cloth;
    Range cloth_points; // among the pair's four
    Vec3 point, normal; // on the collider's surface, and towards the cloth
    double reach;       // m within which another surface matters
    double offset;
} Probe;

static Probe probe_of(const Surfaces *surfaces, const PressedPair *pressed) {
    const CollisionMesh *mesh = &surfaces->mesh;
    int split = pair_first_count(pressed->type);
    bool is_first = primitive_object(mesh, pressed->pair.primitives[0])->collider;
    Probe probe = {.solid = primitive_object(mesh, pressed->pair.primitives[!is_first]),
                   .cloth = primitive_object(mesh, pressed->pair.primitives[is_first]),
                   .cloth_points = is_first ? (Range){split, 4} : (Range){0, split},
                   .normal = vec3_scale(vec3_from(pressed->normal), is_first ? -1 : 1),
                   .offset = pressed->pair.offset};
    Vec3 move = {0};
    for (int k = is_first ? 0 : split; k < (is_first ? split : 4); k++) {
        int point = pressed->pair.points[k];
        double weight = fabsf(pressed->weights[k]);
        probe.point = vec3_mul_add(probe.point, vec3_of(mesh->start[point]), weight);
        move = vec3_mul_add(move, vec3_of(surfaces_displacement(surfaces, point)), weight);
    }
    probe.point = vec3_mul_add(probe.point, probe.normal, probe.solid->radius);
    probe.reach = 2 * (MAX_LAYERS * probe.offset + vec3_length(move));
    return probe;
}

// A mesh's closest point to its own surface is no use, so it is searched along the normal.
static bool find_own_jaw(const Probe *probe, const CollisionMesh *mesh,
                         const ColliderMotion *motion, SurfacePoint *jaw) {
    Hits hits = {.ends = {vec3_mul_add(probe->point, probe->normal, TOUCHING * probe->offset),
                          vec3_mul_add(probe->point, probe->normal, probe->reach)}};
    if (animated_mesh_deforms(&probe->solid->collider->core))
        add_hits(&hits, mesh, bvh_root(&probe->solid->bvhs[PRIMITIVE_TRIANGLE]));
    double first = 1;
    for (int i = 0; i < hits.count; i++)
        first = fmin(first, hits.fractions[i]);
    if (hits.count == 0 ||
        !collider_closest_point(motion, vec3_mix(hits.ends[0], hits.ends[1], first), probe->reach,
                                jaw))
        return false;
    int winding = probe->solid->winding;
    jaw->normal = vec3_scale(jaw->normal, winding                                    ? winding
                                          : vec3_dot(jaw->normal, probe->normal) > 0 ? -1
                                                                                     : 1);
    return true;
}

// A crevice within one rigid piece of a character never opens again, so it must not hold cloth.
static bool is_crevice(const Jaws *jaws) {
    const AnimatedMesh *core = &jaws->colliders[0]->state->collider->core;
    return jaws->colliders[0] == jaws->colliders[1] && core->deformation.rig &&
           rig_carries_as_one(core->deformation.rig,
                              core->mesh.triangles[jaws->points[0].triangle].corner[0],
                              core->mesh.triangles[jaws->points[1].triangle].corner[0]);
}

// `side` is the cloth's place in the collider's `sides`.
static bool find_other_jaw(const Probe *probe, int side, const ColliderMotion *motion,
                           SurfacePoint *jaw) {
    Shape shape = motion->state->collider->shape;
    if (!collider_closest_point(motion, probe->point, probe->reach, jaw))
        return false;
    if (shape == SHAPE_PLANE)
        jaw->normal = vec3_scale(jaw->normal, plane_side(motion->state, side));
    if (shape == SHAPE_MESH && jaw->distance > TOUCHING * probe->offset)
        jaw->normal = vec3_unit(vec3_sub(probe->point, jaw->point));
    else if (shape == SHAPE_MESH && vec3_dot(jaw->normal, probe->normal) > 0)
        jaw->normal = vec3_scale(jaw->normal, -1);
    return true;
}

// Finds the surface that faces the probe's and leaves the least room. Returns false if none does.
static bool find_jaws(Jaws *jaws, const Pinches *pinches, const Surfaces *surfaces,
                      const Probe *probe, int side) {
    const ColliderMotion *own = &pinches->colliders[-1 - probe->solid->id];
    Jaws trial = {.colliders = {own}};
    double least = INFINITY;
    for (const ColliderMotion *other = pinches->colliders;
         other < pinches->colliders + surfaces->colliders->count; other++) {
        trial.colliders[1] = other;
        if (!object_meets_collider(probe->cloth, other - pinches->colliders) ||
            !(other == own ? find_own_jaw(probe, &surfaces->mesh, own, &trial.points[1])
                           : find_other_jaw(probe, side, other, &trial.points[1])) ||
            vec3_dot(trial.points[1].normal, probe->normal) > -MIN_FACING ||
            !collider_closest_point(own, probe->point, probe->reach, &trial.points[0]) ||
            is_crevice(&trial))
            continue;
        // The probe may be at a corner, where a slide along the other jaw would seem to take room.
        Vec3 across = vec3_scale(trial.points[1].normal, -1);
        Vec3 move = vec3_sub(jaws_move(&trial, 0), jaws_move(&trial, 1));
        bool slides =
            vec3_length(vec3_reject(move, across)) > SLIDING * fabs(vec3_dot(move, across));
        trial.points[0].normal = slides ? across : probe->normal;
        if (jaws_end_room(&trial) < least) {
            least = jaws_end_room(&trial);
            *jaws = trial;
        }
    }
    return least < probe->reach;
}

// Lists the layers between the jaws, and returns the room that they need, in metres.
static double find_layers(Hits *hits, const CollisionMesh *mesh, const Probe *probe,
                          const Jaws *jaws) {
    double room = fmax(jaws_room(jaws), 0);
    *hits = (Hits){.ends = {probe->point, vec3_mul_add(probe->point, jaws_axis(jaws), room)}};
    for (int i = 0; i < mesh->cloth_count; i++) {
        if (object_meets_collider(&mesh->objects[i], -1 - probe->solid->id))
            add_hits(hits, mesh, bvh_root(&mesh->objects[i].bvhs[PRIMITIVE_TRIANGLE]));
    }
    double thickness = 2 * probe->offset;
    for (int i = 1; i < hits->count; i++) {
        bool is_new = true;
        for (int k = 0; k < i; k++)
            is_new &=
                fabs(hits->fractions[i] - hits->fractions[k]) * room > SAME_LAYER * probe->offset;
        thickness += is_new ? 2 * primitive_object(mesh, hits->triangles[i])->layer_offset : 0;
    }
    return thickness;
}

typedef struct {
    Jaws jaws;
    double thickness; // m that the layers need
    double room;      // as a fraction of that
    bool has_trapped;
} Pinch;

// The point has this share in the cloth that is squeezed. Of several pinches, the strongest holds
// it.
static void grip(const Surfaces *surfaces, int point, double share, const Pinch *pinch) {
    Cloth *cloth = surfaces_cloth_of(surfaces, point);
    Squeeze *squeeze = &cloth->squeeze;
    const Jaws *jaws = &pinch->jaws;
    int slot = surfaces_slot_of(surfaces, point);
    double spacing = surfaces->mesh.spacings[point];
    double force =
        share * STIFFNESS * (GRIPPING_ROOM - pinch->room) * spacing * spacing * jaws_friction(jaws);
    float max_dv = (float)(force * surfaces->inv_mass[point] * cloth->substep_seconds *
                           cloth->substep_seconds);
    if (max_dv <= squeeze->grip[slot])
        return;
    squeeze->grip[slot] = max_dv;
    vec3_array_set(squeeze->axis, slot, float3_from(jaws_axis(jaws)));
    vec3_array_set(
        squeeze->velocity, slot,
        float3_from(vec3_scale(jaws_carry(jaws, vec3_of(surfaces->mesh.start[point])),
                               1.0 / (surfaces->step.ticks * cloth->def->rates.substeps))));
}

// Compresses a point, and grips or traps it if it is free.
static void pinch_point(Flypaper *flypaper, int point, double share, Pinch *pinch) {
    const Surfaces *surfaces = flypaper->surfaces;
    Squeeze *squeeze = &surfaces_cloth_of(surfaces, point)->squeeze;
    float *compression = &squeeze->compression[surfaces_slot_of(surfaces, point)];
    squeeze->is_active = true;
    *compression = fmaxf(*compression, compression_for(pinch->room));
    if (surfaces->inv_mass[point] == 0 || surfaces->holds[point])
        return;
    if (flypaper_try_trap(flypaper, point, &pinch->jaws, pinch->thickness))
        pinch->has_trapped = true;
    else
        grip(surfaces, point, share, pinch);
}

// Returns whether it trapped any particle.
static bool examine(Pinches *pinches, const Surfaces *surfaces, const PressedPair *pressed) {
    const CollisionMesh *mesh = &surfaces->mesh;
    Probe probe = probe_of(surfaces, pressed);
    const int32_t *points = pressed->pair.points;
    bool is_free = false;
    for (int k = probe.cloth_points.begin; k < probe.cloth_points.end; k++)
        is_free |= surfaces->inv_mass[points[k]] > 0;
    Pinch pinch = {0};
    if (!is_free || !find_jaws(&pinch.jaws, pinches, surfaces, &probe,
                               point_side_index(mesh, points[probe.cloth_points.begin])))
        return false;
    Hits layers;
    pinch.thickness = find_layers(&layers, mesh, &probe, &pinch.jaws);
    pinch.room = jaws_end_room(&pinch.jaws) / pinch.thickness;
    if (!(pinch.room < GRIPPING_ROOM))
        return false;
    pinches->has_compression = true;
    for (int k = probe.cloth_points.begin; k < probe.cloth_points.end; k++)
        pinch_point(&pinches->flypaper, points[k], fabsf(pressed->weights[k]), &pinch);
    for (int i = 0; i < 3 * layers.count; i++)
        pinch_point(&pinches->flypaper, primitive_corner(mesh, layers.triangles[i / 3], i % 3),
                    1.0 / 3, &pinch);
    return pinch.has_trapped;
}

static void fit_constraint(ContactConstraint *constraint, const Surfaces *surfaces) {
    const CollisionMesh *mesh = &surfaces->mesh;
    int32_t primitives[2];
    bvh_pair_of(constraint->pair_key, primitives);
    float most = 0;
    int holds = HOLD_NONE;
    for (int k = 0; k < 6; k++) {
        int point = primitive_corner(mesh, primitives[k / 3], k % 3);
        holds |= surfaces->holds[point];
        if (mesh->point_objects[point] >= mesh->cloth_count)
            continue;
        const Squeeze *squeeze = &surfaces_cloth_of(surfaces, point)->squeeze;
        if (squeeze->is_active)
            most = fmaxf(most, squeeze->compression[surfaces_slot_of(surfaces, point)]);
    }
    constraint->separation += most * constraint->offset;
    // A trapped point cannot give way, so a push would only lever its neighbours.
    if (holds != HOLD_NONE)
        constraint->separation = fmaxf(constraint->separation, 0);
}

bool pinches_find(Pinches *pinches, const Surfaces *surfaces, ConstraintList *lists, int count) {
    bool has_trapped = false;
    for (ConstraintList *list = lists; list < lists + count; list++) {
        for (int i = 0; i < list->pressed.count; i++) {
            pose_colliders(pinches, surfaces);
            has_trapped |= examine(pinches, surfaces, &list->pressed.items[i]);
        }
    }
    pinches->has_traps |= has_trapped;
    for (ConstraintList *list = lists; list < lists + count && pinches->has_compression; list++) {
        for (int i = 0; i < list->constraints.count; i++)
            fit_constraint(&list->constraints.items[i], surfaces);
    }
    return has_trapped;
}
