// Mends a round in which something came too close. A few passes push such pairs apart. After that,
// their points join zones that move as one, and so cannot cross within themselves (Bridson, Fedkiw
// and Anderson 2002). Zones only grow, so it ends; what is left was forced.
#include "sim/clash.h"

enum { PUSHING_PASSES = 12 };

static const double PLANE_FLOOR = 2e-5;  // m
static const double MIN_LEVERAGE = 0.01; // as for a press, but a crossing is the worse evil

static Vec3 move_of(const Features *features, int point) {
    return vec3_sub(vec3_of(features->end[point]), vec3_of(features->start[point]));
}

static void move_to(Clash *clash, int point, Vec3 place) {
    const ClashPart *part = &clash->features.parts[clash->features.point_parts[point]];
    State state = part->body->state;
    int slot = point - part->first_point;
    Float3 position = float3_from(vec3_sub(place, part->body->origin));
    Float4 end = float4_from(float3_add(position, float3_from(part->body->origin)));
    field3_set(state.position, slot, position);
    field3_add(state.motion, slot,
               float3_of((end - clash->features.end[point]) / (float)clash->substeps));
    clash->features.end[point] = end;
}

// Of its weighted points at the round's end, along its normal.
static double reach_of(const Features *features, const Hit *hit) {
    double reach = 0;
    for (int k = 0; k < 4; k++)
        reach += hit->weights[k] * vec3_dot(vec3_of(features->end[hit->points[k]]), hit->normal);
    return reach;
}

static void push_apart(Clash *clash, const Hit *hit) {
    const Features *features = &clash->features;
    double short_by = hit->min - reach_of(features, hit);
    double yield = 0;
    double lightest = 0;
    for (int k = 0; k < 4; k++) {
        yield += hit->weights[k] * hit->weights[k] * features->lightness[hit->points[k]];
        lightest = fmax(lightest, features->lightness[hit->points[k]]);
    }
    for (int k = 0; k < 4 && short_by > 0; k++) {
        double fraction = hit->weights[k] * features->lightness[hit->points[k]];
        if (fraction != 0)
            move_to(clash, hit->points[k],
                    vec3_mul_add(vec3_of(features->end[hit->points[k]]), hit->normal,
                                 short_by * fraction / fmax(yield, MIN_LEVERAGE * lightest)));
    }
}

static Zone *zone_of(Clash *clash, int32_t point) {
    Zone *zones = clash->zones;
    if (!zones[point].leader) {
        double mass = 1 / clash->features.lightness[point];
        zones[point] = (Zone){.leader = point + 1,
                              .mass = mass,
                              .momentum = vec3_scale(move_of(&clash->features, point), mass)};
        ARRAY_PUSH(&clash->zoned, point);
    }
    while (zones[point].leader != point + 1)
        point = (zones[point].leader = zones[zones[point].leader - 1].leader) - 1;
    return &zones[point];
}

// Returns whether that changed anything.
static bool join_zone(Clash *clash, const Hit *hit) {
    int zoned = clash->zoned.count;
    bool merged = false;
    Zone *zone = NULL;
    Vec3 driven = hit->plane_move;
    double driving = hit->by_plane;
    for (int k = 0; k < 4; k++) {
        if (clash->features.lightness[hit->points[k]] == 0) {
            double weight = fabs(hit->weights[k]) + 1e-6;
            driven = vec3_mul_add(driven, move_of(&clash->features, hit->points[k]), weight);
            driving += weight;
            continue;
        }
        Zone *own = zone_of(clash, hit->points[k]);
        if (zone && own != zone) {
            *zone = (Zone){zone->leader, zone->drivers + own->drivers, zone->mass + own->mass,
                           vec3_add(zone->momentum, own->momentum),
                           vec3_add(zone->driven, own->driven)};
            own->leader = zone->leader;
            merged = true;
        }
        zone = zone ? zone : own;
    }
    if (!zone || driving == 0 || zone->drivers > 0)
        return merged || clash->zoned.count > zoned;
    zone->drivers = 1;
    zone->driven = vec3_scale(driven, 1 / driving);
    return true;
}

static void move_zones(Clash *clash) {
    for (int i = 0; i < clash->zoned.count; i++) {
        int32_t point = ((const int32_t *)clash->zoned.items)[i];
        const Zone *zone = zone_of(clash, point);
        Vec3 move = zone->drivers > 0 ? vec3_scale(zone->driven, 1.0 / zone->drivers)
                                      : vec3_scale(zone->momentum, 1 / zone->mass);
        move_to(clash, point, vec3_add(vec3_of(clash->features.start[point]), move));
    }
}

static void find_plane_hits(Clash *clash, const ClashPart *part, const Obstacle *plane,
                            HitArray *hits) {
    const Features *features = &clash->features;
    Transform before =
        collider_pose(plane->collider, features->time - clash->substeps * clash->substep_seconds);
    Transform now = collider_pose(plane->collider, features->time);
    double level = vec3_dot(now.origin, now.y);
    for (int slot = 0, point = part->first_point; slot < part->point_count; slot++, point++) {
        double side = plane_side(plane, slot);
        double height = side * (vec3_dot(vec3_of(features->end[point]), now.y) - level);
        if (height >= PLANE_FLOOR || part->body->mass[slot] == 0)
            continue;
        Vec3 start = vec3_of(features->start[point]);
        Vec3 own = transform_inverse_point(&before, start);
        bool pinned = features->lightness[point] == 0; // it may lie right on the plane
        if (pinned ? height < -SUNK_DEPTH && side * own.y >= -SUNK_DEPTH
                   : height < 0.98 * fmin(side * own.y, PLANE_FLOOR) - 1e-9)
            ARRAY_PUSH(hits, (Hit){{point, point, point, point},
                                   {1},
                                   vec3_scale(now.y, side),
                                   side * level + 2 * PLANE_FLOOR,
                                   side * level - SUNK_DEPTH,
                                   true,
                                   vec3_sub(transform_point(&now, own), start)});
    }
}

static void check_planes(Clash *clash, HitArray *hits) {
    for (const ClashPart *part = clash->features.parts;
         part < clash->features.parts + clash->features.cloth_count; part++) {
        const Obstacle *plane = NULL;
        for (int i = 0; (plane = obstacles_plane(part->body, i)); i++)
            find_plane_hits(clash, part, plane, hits);
    }
}

// Of the hits that could not be mended.
static void note_forced(Clash *clash) {
    const Features *features = &clash->features;
    for (const Chunk *chunk = clash->chunks; chunk < clash->chunks + clash->chunk_count; chunk++) {
        for (int i = 0; i < chunk->hits.count; i++) {
            const Hit *hit = (const Hit *)chunk->hits.items + i;
            Vec3 place = {0}; // on its second feature, or its only one
            for (int k = 0; k < 4; k++)
                place = vec3_mul_add(place, vec3_of(features->end[hit->points[k]]),
                                     hit->by_plane ? hit->weights[k] : -fmin(hit->weights[k], 0));
            if (reach_of(features, hit) < hit->solid)
                clash_note_breach(clash, place, true);
        }
    }
}

// Returns whether another pass is needed.
static bool mend(Clash *clash, int pass) {
    HitArray *plane_hits = &clash->chunks[clash->chunk_count - 1].hits;
    check_planes(clash, plane_hits);
    bool any = false;
    bool changed = false;
    for (Chunk *chunk = clash->chunks; chunk < clash->chunks + clash->chunk_count; chunk++) {
        const Hit *hits = chunk->hits.items;
        for (int i = 0; i < chunk->hits.count; i++) {
            if (pass < PUSHING_PASSES)
                push_apart(clash, &hits[i]);
            changed |= pass < PUSHING_PASSES || join_zone(clash, &hits[i]);
        }
        any |= chunk->hits.count > 0;
        clash->unsure |= chunk->touched;
        chunk->touched = false;
        clash->out_of_memory |= chunk->blocks.failed || chunk->presses.failed || chunk->hits.failed;
    }
    clash->out_of_memory |= clash->memories.failed || clash->pressed.failed || clash->zoned.failed;
    if (changed && !clash->out_of_memory) {
        move_zones(clash);
        return true;
    }
    if (any)
        note_forced(clash);
    for (int i = 0; i < plane_hits->count; i++)
        push_apart(clash, (const Hit *)plane_hits->items + i); // planes have the last word
    for (; clash->zoned.count > 0; clash->zoned.count--)
        clash->zones[((const int32_t *)clash->zoned.items)[clash->zoned.count - 1]].leader = 0;
    clash->gave_up |= any;
    if (plane_hits->count > 0)
        clash->lifetime = 0; // no list has been checked against those last moves
    return false;
}

void guard_round(Clash *clash, Isa isa, const Worker *worker) {
    if (worker->index == 0)
        features_place_cloths(&clash->features, 0);
    int pass = 0;
    do {
        pairs_update(clash, isa, worker);
        for (int i = worker->index; i < clash->chunk_count; i += worker->count)
            ISA_PICK(pairs_find_hits, isa)(clash, &clash->chunks[i]);
        team_barrier(worker);
        if (worker->index == 0)
            clash->guarding = mend(clash, pass++);
        team_barrier(worker);
    } while (clash->guarding);
}
