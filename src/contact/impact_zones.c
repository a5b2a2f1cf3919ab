#include "contact/impact_zones.h"

enum { PUSHING_PASSES = 12, LAST_STEERING_PASS = 40 };

// The least inverse effective mass, as a fraction of the largest inverse mass. It limits how far a
// free vertex beside a pin is moved. It is below the contact solver's, because a large correction
// is better than an intersection. Here all four points count, as all may join a zone.
static const double MIN_INV_MASS_RATIO = 0.01;

bool impact_zones_init(ImpactZones *zones, int task_count, int point_count, Arena *arena) {
    *zones = (ImpactZones){.lists = ARENA_NEW(arena, ImpactArray, 2 * task_count),
                           .zones = ARENA_NEW(arena, ImpactZone, point_count)};
    zones->list_count = zones->lists ? 2 * task_count : 0;
    return !arena->failed;
}

void impact_zones_free(ImpactZones *zones) {
    for (int i = 0; i < zones->list_count; i++)
        ARRAY_FREE(&zones->lists[i]);
    ARRAY_FREE(&zones->members);
}

bool impact_zones_ran_out_of_memory(const ImpactZones *zones) {
    bool failed = zones->members.failed;
    for (int i = 0; i < zones->list_count; i++)
        failed |= zones->lists[i].failed;
    return failed;
}

static Vec3 displacement_of(const CollisionMesh *mesh, int point) {
    return vec3_sub(vec3_of(mesh->end[point]), vec3_of(mesh->start[point]));
}

// The weighted sum of an impact's points along its normal, at the collision step's end.
static double end_distance(const CollisionMesh *mesh, const Impact *impact) {
    double separation = 0;
    for (int k = 0; k < 4; k++)
        separation +=
            impact->weights[k] * vec3_dot(vec3_of(mesh->end[impact->points[k]]), impact->normal);
    return separation;
}

static void push_apart(const Surfaces *surfaces, const Impact *impact) {
    double shortfall = impact->target - end_distance(&surfaces->mesh, impact);
    double inv_effective_mass = 0;
    double largest = 0;
    for (int k = 0; k < 4; k++) {
        float inv_mass = surfaces->inv_mass[impact->points[k]];
        inv_effective_mass += impact->weights[k] * impact->weights[k] * inv_mass;
        largest = fmax(largest, inv_mass);
    }
    inv_effective_mass = fmax(inv_effective_mass, MIN_INV_MASS_RATIO * largest);
    for (int k = 0; k < 4 && shortfall > 0; k++) {
        int point = impact->points[k];
        double response = impact->weights[k] * surfaces->inv_mass[point];
        if (response != 0)
            surfaces_move_point(surfaces, point,
                                vec3_mul_add(vec3_of(surfaces->mesh.end[point]), impact->normal,
                                             shortfall * response / inv_effective_mass));
    }
}

// The root of a free point's zone. A point that is in none gets a zone of its own.
static ImpactZone *find_zone(ImpactZones *all, const Surfaces *surfaces, int32_t point) {
    ImpactZone *zones = all->zones;
    if (!zones[point].parent) {
        double mass = 1 / surfaces->inv_mass[point];
        zones[point] =
            (ImpactZone){.parent = point + 1,
                         .mass = mass,
                         .momentum = vec3_scale(displacement_of(&surfaces->mesh, point), mass)};
        ARRAY_PUSH(&all->members, point);
    }
    while (zones[point].parent != point + 1)
        point = (zones[point].parent = zones[zones[point].parent - 1].parent) - 1;
    return &zones[point];
}

static void merge_zones(ImpactZone *root, ImpactZone *other) {
    root->kinematic_count += other->kinematic_count;
    root->mass += other->mass;
    root->momentum = vec3_add(root->momentum, other->momentum);
    root->kinematic_displacement =
        vec3_add(root->kinematic_displacement, other->kinematic_displacement);
    other->parent = root->parent;
}

// Puts an impact's free points in one zone. Returns whether that changed any zone.
static bool join_zone(ImpactZones *zones, const Surfaces *surfaces, const Impact *impact) {
    int earlier_members = zones->members.count;
    bool merged = false;
    ImpactZone *zone = NULL;
    Vec3 kinematic_sum = impact->plane_displacement;
    double kinematic_weight = impact->is_with_plane;
    for (int k = 0; k < 4; k++) {
        if (surfaces->inv_mass[impact->points[k]] == 0) {
            double weight = fabs(impact->weights[k]) + 1e-6;
            kinematic_sum = vec3_mul_add(
                kinematic_sum, displacement_of(&surfaces->mesh, impact->points[k]), weight);
            kinematic_weight += weight;
            continue;
        }
        ImpactZone *own = find_zone(zones, surfaces, impact->points[k]);
        zone = zone ? zone : own;
        if (own != zone) {
            merge_zones(zone, own);
            merged = true;
        }
    }
    if (!zone || kinematic_weight == 0 || zone->kinematic_count > 0)
        return merged || zones->members.count > earlier_members;
    zone->kinematic_count = 1;
    zone->kinematic_displacement = vec3_scale(kinematic_sum, 1 / kinematic_weight);
    return true;
}

// A zone moves with its pins and colliders if it has any, and otherwise keeps its momentum.
static void move_zones(ImpactZones *zones, const Surfaces *surfaces) {
    for (int i = 0; i < zones->members.count; i++) {
        int32_t point = zones->members.items[i];
        const ImpactZone *zone = find_zone(zones, surfaces, point);
        Vec3 move = zone->kinematic_count > 0
                        ? vec3_scale(zone->kinematic_displacement, 1.0 / zone->kinematic_count)
                        : vec3_scale(zone->momentum, 1 / zone->mass);
        surfaces_move_point(surfaces, point, vec3_add(vec3_of(surfaces->mesh.start[point]), move));
    }
}

// A zone can meet pins and colliders that move differently, such as a floor and a rising ball. This
// moves the whole zone clear of one of them. Returns whether it had to.
static bool steer_zone(ImpactZones *zones, const Surfaces *surfaces, const Impact *impact) {
    ImpactZone *zone = NULL;
    double free_weight = 0;
    double distance = 0;
    for (int k = 0; k < 4; k++) {
        int32_t point = impact->points[k];
        Vec3 end = vec3_of(surfaces->mesh.end[point]);
        if (surfaces->inv_mass[point] > 0) {
            zone = find_zone(zones, surfaces, point);
            if (zone->kinematic_count == 0)
                return false;
            end = vec3_mul_add(vec3_of(surfaces->mesh.start[point]), zone->kinematic_displacement,
                               1.0 / zone->kinematic_count);
            free_weight += impact->weights[k];
        }
        distance += impact->weights[k] * vec3_dot(end, impact->normal);
    }
    if (!zone || fabs(free_weight) < 0.5 || !(distance < impact->target))
        return false;
    zone->kinematic_displacement =
        vec3_mul_add(zone->kinematic_displacement, impact->normal,
                     zone->kinematic_count * (impact->target - distance) / free_weight);
    return true;
}

bool impact_zones_resolve(ImpactZones *zones, const Surfaces *surfaces) {
    bool pushes = zones->pass++ < PUSHING_PASSES;
    bool changed = false;
    for (const ImpactArray *list = zones->lists; list < zones->lists + zones->list_count; list++) {
        for (int i = 0; i < list->count; i++) {
            if (pushes)
                push_apart(surfaces, &list->items[i]);
            changed |= pushes || join_zone(zones, surfaces, &list->items[i]);
        }
    }
    bool steers = !changed && zones->pass < LAST_STEERING_PASS;
    for (const ImpactArray *list = zones->lists; steers && list < zones->lists + zones->list_count;
         list++) {
        for (int i = 0; i < list->count; i++)
            changed |= steer_zone(zones, surfaces, &list->items[i]);
    }
    if (changed)
        move_zones(zones, surfaces);
    return changed;
}

bool impact_zones_find_crossing(const ImpactZones *zones, const Surfaces *surfaces, Vec3 *place) {
    for (const ImpactArray *list = zones->lists; list < zones->lists + zones->list_count; list++) {
        for (int i = 0; i < list->count; i++) {
            const Impact *impact = &list->items[i];
            if (!(end_distance(&surfaces->mesh, impact) < impact->limit))
                continue;
            *place = (Vec3){0}; // on the second primitive, or the only one
            for (int k = 0; k < 4; k++)
                *place = vec3_mul_add(*place, vec3_of(surfaces->mesh.end[impact->points[k]]),
                                      impact->is_with_plane ? impact->weights[k]
                                                            : -fmin(impact->weights[k], 0));
            return true;
        }
    }
    return false;
}

void impact_zones_finish(ImpactZones *zones, const Surfaces *surfaces) {
    for (const ImpactArray *list = impact_zones_on_planes(zones, 0);
         list < zones->lists + zones->list_count; list++) {
        for (int i = 0; i < list->count; i++)
            push_apart(surfaces, &list->items[i]);
    }
    for (int i = 0; i < zones->members.count; i++)
        zones->zones[zones->members.items[i]].parent = 0;
    zones->members.count = 0;
    zones->pass = 0;
}
