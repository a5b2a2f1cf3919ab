#include "sewing/placement.h"

#include "base/buckets.h"
#include "base/disjoint_sets.h"
#include "base/maths.h"
#include "collision/collider_set.h"
#include "collision/mesh_query.h"
#include "mesh/topology.h"

#include <string.h>

enum { VOTERS = 1024, MAX_SHIFTS = 60, MAX_CLEARED_PANELS = 512 };

static const double CLEARANCE = 4;     // thicknesses, between a panel and anything else
static const double SHIFT = 0.35;      // edges, in each try
static const double FLAT_ENOUGH = 0.7; // of its area, that a panel shows along its mean normal
static const double ROUGHNESS = 0.01;  // edges; a gathered panel must be able to buckle

static const double SHOULDERS = 0.8;   // of a body's height; collars and hoods start above them
static const double SAME_LEVEL = 0.02; // likewise

// Cosines between a cuff's outward direction and down. A steeper hem hangs straight by its weight.
static const double FLATTEST_CUFF = 0.4;
static const double STEEPEST_CUFF = 0.95;

bool placement_is_blocked(const SimDef *obstacles, Vec3 from, Vec3 to) {
    for (int i = 0; i < obstacles->collider_count; i++) {
        if (collider_meets_line(&obstacles->colliders[i], from, to))
            return true;
    }
    return false;
}

static Vec3 random_point(const Garment *garment, int index) {
    const Mesh *mesh = &garment->panels;
    int triangle = (int)(maths_random(0, (uint64_t)index) * mesh->triangle_count);
    return garment_point(garment, mesh->triangles[triangle].corner[0]);
}

// Lines between points of the panels vote.
const Collider *placement_find_body(const Garment *garment, const SimDef *def) {
    const Collider *body = NULL;
    int most = 0;
    for (int i = 0; i < def->collider_count; i++) {
        int votes = 0;
        for (int k = 0; k < VOTERS && meets_collider(garment->cloth->meets, i); k++)
            votes += collider_meets_line(&def->colliders[i], random_point(garment, 2 * k),
                                         random_point(garment, 2 * k + 1));
        body = votes > most ? &def->colliders[i] : body;
        most = max_int(most, votes);
    }
    return body;
}

Levels placement_levels(const Collider *body, Vec3 up) {
    Transform pose = collider_transform(body, 0);
    Levels levels = {INFINITY, -INFINITY};
    for (int i = 0; i < 8; i++) {
        double level =
            vec3_dot(up, transform_point(&pose, bounds_corner(collider_extent(body), i)));
        levels = (Levels){fmin(levels.low, level), fmax(levels.high, level)};
    }
    return levels;
}

static bool is_near(const Collider *collider, Vec3 point, double clearance) {
    Transform pose = collider_transform(collider, 0);
    point = transform_inverse_point(&pose, point);
    return collider->shape == SHAPE_MESH
               ? mesh_closest_point(
                     &(PosedMesh){&collider->bvh, still_pose(collider->core.mesh.positions)}, point,
                     clearance, &(MeshPoint){0})
               : collider_signed_distance(collider, point) < clearance;
}

static bool is_clear(const Mesh *panel, Vec3 shift, const SimDef *obstacles, double clearance) {
    Bounds reach = bounds_grown(mesh_bounds(panel), clearance);
    reach = (Bounds){vec3_add(reach.low, shift), vec3_add(reach.high, shift)};
    for (const Collider *other = obstacles->colliders;
         other < obstacles->colliders + obstacles->collider_count; other++) {
        if (other->shape == SHAPE_MESH && other->core.track.count == 0 &&
            !bounds_overlap(reach, collider_extent(other)))
            continue;
        for (int side = 0; side < 3 * panel->triangle_count; side++) {
            Vec3 a = vec3_add(vec3_from(panel->positions[side_vertex(panel, side, 1)]), shift);
            Vec3 b = vec3_add(vec3_from(panel->positions[side_vertex(panel, side, 2)]), shift);
            if (is_near(other, a, clearance) || collider_meets_line(other, a, b))
                return false;
        }
    }
    return true;
}

// A unit normal that points away from the middle; or zero if the panel is too curved to have one.
static Vec3 outward_of(const Mesh *panel, Vec3 middle) {
    Vec3 sum = {0};
    double area = 0;
    for (int i = 0; i < panel->triangle_count; i++) {
        sum = vec3_add(sum, mesh_area_vector(panel, i));
        area += vec3_length(mesh_area_vector(panel, i));
    }
    double lead = vec3_dot(vec3_unit(sum), vec3_sub(bounds_centre(mesh_bounds(panel)), middle));
    return vec3_scale(vec3_unit(sum), vec3_length(sum) < FLAT_ENOUGH * area ? 0
                                      : lead < -1e-6                        ? -1
                                                                            : 1);
}

// A panel that cannot be cleared stays, and is left to contact.
static void clear_panel(const Mesh *panel, const Garment *garment, const SimDef *obstacles,
                        Vec3 middle) {
    Vec3 outward = outward_of(panel, middle);
    double clearance = CLEARANCE * fmax(garment->cloth->thickness, MIN_OFFSET);
    int shifts = 0;
    while (
        shifts < MAX_SHIFTS && vec3_length(outward) > 0 &&
        !is_clear(panel, vec3_scale(outward, shifts * SHIFT * garment->edge), obstacles, clearance))
        shifts++;
    for (int side = 0; side < 3 * panel->triangle_count; side++) {
        int vertex = side_vertex(panel, side, 0);
        double edges =
            shifts % MAX_SHIFTS * SHIFT + ROUGHNESS * (maths_random(0, (uint64_t)vertex) - 0.5);
        panel->positions[vertex] = float3_from(
            vec3_mul_add(garment_point(garment, vertex), outward, edges * garment->edge));
    }
}

Float3 *placement_clear(const Garment *garment, const SimDef *obstacles, Arena *arena) {
    const Mesh *all = &garment->panels;
    int count = min_int(garment->panel_count, MAX_CLEARED_PANELS);
    Arena scratch = {0};
    Float3 *positions = ARENA_NEW(arena, Float3, all->vertex_count);
    Triangle *triangles = ARENA_NEW(&scratch, Triangle, all->triangle_count);
    int32_t *keys = ARENA_NEW(&scratch, int32_t, all->triangle_count);
    Collider *colliders = ARENA_NEW(&scratch, Collider, obstacles->collider_count + count);
    for (int i = 0; keys && i < all->triangle_count; i++)
        keys[i] = garment->panel_of[all->triangles[i].corner[0]];
    Buckets panels = buckets_make(keys, all->triangle_count, garment->panel_count, &scratch);
    if (positions && !scratch.failed) {
        memcpy(positions, all->positions, (size_t)all->vertex_count * sizeof *positions);
        for (int i = 0; i < obstacles->collider_count; i++)
            colliders[i] = obstacles->colliders[i];
        for (int i = 0; i < all->triangle_count; i++)
            triangles[i] = all->triangles[panels.items[i]];
    }
    SimDef placed = {.colliders = colliders, .collider_count = obstacles->collider_count};
    Vec3 middle = bounds_centre(mesh_bounds(all));
    for (int i = 0; i < count && positions && !scratch.failed; i++) {
        Mesh panel = {all->vertex_count, panels.starts[i + 1] - panels.starts[i], positions,
                      .triangles = triangles + panels.starts[i]};
        clear_panel(&panel, garment, &placed, middle);
        Collider *own = &colliders[placed.collider_count++];
        *own = (Collider){SHAPE_MESH, .core = {panel, .frame = TRANSFORM_IDENTITY}};
        bvh_build_for_mesh(&own->bvh, &panel, &scratch);
    }
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return positions;
}

// They are the top of each piece's highest panels that start below the shoulders.
bool *placement_find_supports(const Garment *garment, Vec3 up, Arena *arena) {
    bool *supports = ARENA_NEW(arena, bool, garment->panels.vertex_count);
    Levels *levels = ARENA_NEW(arena, Levels, garment->panel_count);
    double *tops = ARENA_NEW(arena, double, garment->panel_count); // by piece
    int32_t *pieces = sets_new(garment->panel_count, arena);
    if (arena->failed || !garment->body)
        return supports;
    for (int i = 0; i < garment->panel_count; i++) {
        levels[i] = (Levels){INFINITY, -INFINITY};
        tops[i] = -INFINITY;
    }
    for (int i = 0; i < garment->panels.vertex_count; i++) {
        int panel = garment->panel_of[i];
        double level = vec3_dot(up, garment_point(garment, i));
        if (panel >= 0)
            levels[panel] =
                (Levels){fmin(levels[panel].low, level), fmax(levels[panel].high, level)};
    }
    Levels body = placement_levels(garment->body, up);
    double shoulders = body.low + SHOULDERS * (body.high - body.low);
    for (int i = 0; i < garment->stitch_count; i++)
        sets_join(pieces, garment->panel_of[garment->stitches[i].ends[0]],
                  garment->panel_of[garment->stitches[i].ends[1]]);
    for (int i = 0; i < garment->panel_count; i++) {
        double *top = &tops[sets_find(pieces, i)];
        *top = levels[i].low < shoulders && levels[i].high > *top ? levels[i].high : *top;
    }
    double band = SAME_LEVEL * (body.high - body.low);
    for (int i = 0; i < garment->panels.vertex_count; i++) {
        int panel = garment->panel_of[i];
        supports[i] = panel >= 0 && levels[panel].low < shoulders &&
                      levels[panel].high > tops[sets_find(pieces, panel)] - band &&
                      vec3_dot(up, garment_point(garment, i)) > levels[panel].high - band;
    }
    return supports;
}

Vec3 *placement_find_cuffs(const Garment *garment, Vec3 up, Arena *arena) {
    const Mesh *mesh = &garment->panels;
    Vec3 *cuffs = ARENA_NEW(arena, Vec3, mesh->vertex_count);
    for (int side = 0; cuffs && side < 3 * mesh->triangle_count; side++) {
        Vec3 start = garment_point(garment, side_vertex(mesh, side, 1));
        Vec3 along = vec3_unit(vec3_sub(garment_point(garment, side_vertex(mesh, side, 2)), start));
        Vec3 inward =
            vec3_reject(vec3_sub(garment_point(garment, side_vertex(mesh, side, 0)), start), along);
        double slope = vec3_dot(vec3_unit(inward), up);
        if (garment->cloth->twin_edges[side] < 0 && slope > FLATTEST_CUFF && slope < STEEPEST_CUFF)
            cuffs[side_vertex(mesh, side, 1)] = cuffs[side_vertex(mesh, side, 2)] =
                vec3_scale(vec3_unit(inward), -1);
    }
    return cuffs;
}
