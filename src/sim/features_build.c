// Lists each part's features, and sorts them into leaves by where they are at rest.
#include "mesh/topology.h"
#include "sim/features.h"

static const double LEEWAY = 0.12;      // of a cloth's mean edge
static const double WIDEST_LAYER = 0.4; // likewise; a wider gap would press on its own neighbours

static const double SLIVER = 0.01; // likewise; a triangle's width

typedef struct {
    int32_t corners[3], wings[2];
    float place[3];
} Feature;

// Puts the feature that belongs at `middle` there, after all that are before it along the axis.
static void select_middle(Feature *list, int count, int middle, int axis) {
    for (int low = 0, high = count - 1; low < high;) {
        float pivot = list[(low + high) / 2].place[axis];
        int i = low;
        int k = high;
        while (i <= k) {
            while (list[i].place[axis] < pivot)
                i++;
            while (list[k].place[axis] > pivot)
                k--;
            if (i <= k) {
                Feature moved = list[i];
                list[i++] = list[k];
                list[k--] = moved;
            }
        }
        low = k < middle ? i : low;
        high = middle < i ? k : high;
    }
}

static void sort_for_tree(Feature *list, int count) {
    if (count <= MAX_LANES)
        return;
    Bounds bounds = BOUNDS_EMPTY;
    for (int i = 0; i < count; i++)
        bounds = bounds_with(bounds, (Vec3){list[i].place[0], list[i].place[1], list[i].place[2]});
    Vec3 size = bounds_size(bounds);
    int middle = ceil_div(count, MAX_LANES) / 2 * MAX_LANES;
    select_middle(list, count, middle,
                  size.x >= size.y && size.x >= size.z ? 0
                  : size.y >= size.z                   ? 1
                                                       : 2);
    sort_for_tree(list, middle);
    sort_for_tree(list + middle, count - middle);
}

// A part's features, before they are in leaves.
typedef struct {
    Feature *lists[KINDS];
    int counts[KINDS];
} Inventory;

static void add(Inventory *inventory, Kind kind, Feature feature, const Float4 *rest) {
    for (int k = 0; k < 3; k++)
        feature.place[k] = rest[feature.corners[0]][k] + rest[feature.corners[kind]][k] +
                           rest[feature.corners[kind / 2]][k];
    inventory->lists[kind][inventory->counts[kind]++] = feature;
}

static int32_t point_at(const ClashPart *part, const Mesh *mesh, int side, int which) {
    int vertex = side_vertex(mesh, side, which);
    return part->first_point + (part->body ? part->body->slot_of[vertex] : vertex);
}

static Inventory list_mesh(const ClashPart *part, const Mesh *mesh, const Float4 *rest,
                           Arena *scratch) {
    int sides = 3 * mesh->triangle_count;
    Inventory inventory = {{ARENA_NEW(scratch, Feature, part->point_count),
                            ARENA_NEW(scratch, Feature, sides),
                            ARENA_NEW(scratch, Feature, mesh->triangle_count)},
                           {0}};
    bool *listed = ARENA_NEW(scratch, bool, part->point_count);
    const int32_t *twin_edges = topology_twin_edges(mesh, scratch);
    for (int side = 0; side < sides && !scratch->failed; side++) {
        int32_t tip = point_at(part, mesh, side, 0);
        int32_t a = point_at(part, mesh, side, 1);
        int32_t b = point_at(part, mesh, side, 2);
        if (!listed[tip - part->first_point])
            add(&inventory, VERTICES, (Feature){.corners = {tip, tip, tip}}, rest);
        listed[tip - part->first_point] = true;
        if (twin_edges[side] < 0 || twin_edges[side] > side)
            add(&inventory, EDGES,
                (Feature){.corners = {a, b, b},
                          .wings = {tip, twin_edges[side] < 0
                                             ? -1
                                             : point_at(part, mesh, twin_edges[side], 0)}},
                rest);
        if (side % 3 == 0)
            add(&inventory, TRIANGLES, (Feature){.corners = {tip, a, b}}, rest);
    }
    return inventory;
}

static Inventory list_features(const ClashPart *part, const Float4 *rest, Arena *scratch) {
    static Triangle box[] = {{{0, 2, 3}}, {{0, 3, 1}}, {{4, 5, 7}}, {{4, 7, 6}},
                             {{0, 1, 5}}, {{0, 5, 4}}, {{2, 6, 7}}, {{2, 7, 3}},
                             {{0, 4, 6}}, {{0, 6, 2}}, {{1, 3, 7}}, {{1, 7, 5}}};
    if (part->body || part->collider->shape == COLLIDER_MESH)
        return list_mesh(part, part->body ? &part->body->cloth->mesh : &part->collider->mesh, rest,
                         scratch);
    if (part->collider->shape == COLLIDER_BOX)
        return list_mesh(part, &(Mesh){.triangle_count = COUNT_OF(box), .triangles = box}, rest,
                         scratch);
    Inventory inventory = {{ARENA_NEW(scratch, Feature, 2), ARENA_NEW(scratch, Feature, 1)}, {0}};
    int32_t first = part->first_point;
    for (int32_t i = first; i < first + part->point_count && !scratch->failed; i++)
        add(&inventory, VERTICES, (Feature){.corners = {i, i, i}}, rest);
    if (part->point_count == 2 && !scratch->failed)
        add(&inventory, EDGES,
            (Feature){.corners = {first, first + 1, first + 1}, .wings = {-1, -1}}, rest);
    return inventory;
}

static void plant(Features *features, int part, Kind kind, Feature *list, int count, Arena *arena) {
    Tree *tree = &features->parts[part].trees[kind];
    *tree = (Tree){features->leaf_count, ceil_div(count, MAX_LANES),
                   ARENA_NEW(arena, Box, 2 * ceil_div(count, MAX_LANES))};
    sort_for_tree(list, count);
    for (int first = 0; first < count; first += MAX_LANES) {
        Leaf *leaf = &features->leaves[features->leaf_count++];
        *leaf = (Leaf){.count = min_int(MAX_LANES, count - first), .part = part, .kind = kind};
        for (int column = 0; column < MAX_LANES; column++) {
            const Feature *feature = &list[first + min_int(column, leaf->count - 1)];
            for (int k = 0; k < 3; k++)
                leaf->corners[k][column] = feature->corners[k];
            for (int k = 0; k < 2; k++)
                leaf->wings[k][column] = feature->wings[k];
        }
    }
}

static void mark_slivers(Features *features, const Inventory *inventory, double width) {
    for (int i = 0; i < inventory->counts[TRIANGLES]; i++) {
        const int32_t *corners = inventory->lists[TRIANGLES][i].corners;
        Vec3 a = vec3_of(features->rest[corners[1]] - features->rest[corners[0]]);
        Vec3 b = vec3_of(features->rest[corners[2]] - features->rest[corners[0]]);
        double longest = fmax(fmax(vec3_length(a), vec3_length(b)), vec3_distance(a, b));
        for (int k = 0; k < 3 && vec3_length(vec3_cross(a, b)) <= width * longest; k++)
            features->sliver[corners[k]] = (float)width;
    }
}

static void measure_cloth(Features *features, ClashPart *part, const Inventory *inventory) {
    double mean = 0;
    for (const Feature *edge = inventory->lists[EDGES];
         edge < inventory->lists[EDGES] + inventory->counts[EDGES]; edge++)
        mean += vec3_distance(vec3_of(features->rest[edge->corners[0]]),
                              vec3_of(features->rest[edge->corners[1]])) /
                inventory->counts[EDGES];
    part->gap = (float)fmax(part->body->cloth->thickness, MIN_GAP);
    part->layer_gap = (float)fmin(part->gap, WIDEST_LAYER * mean);
    part->leeway = (float)(LEEWAY * mean);
    mark_slivers(features, inventory, SLIVER * mean);
    features->spacing = fminf(features->spacing, (float)mean);
}

static bool add_trees(Features *features, Arena *arena) {
    Arena scratch = {0};
    Inventory *inventories = ARENA_NEW(&scratch, Inventory, features->part_count);
    int leaves = 0;
    for (int i = 0; i < features->part_count && !scratch.failed; i++) {
        inventories[i] = list_features(&features->parts[i], features->rest, &scratch);
        for (Kind kind = 0; kind < KINDS; kind++)
            leaves += ceil_div(inventories[i].counts[kind], MAX_LANES);
    }
    features->leaves = ARENA_NEW(arena, Leaf, leaves);
    arena->failed |= scratch.failed;
    for (int i = 0; i < features->part_count && !arena->failed; i++) {
        ClashPart *part = &features->parts[i];
        if (part->body)
            measure_cloth(features, part, &inventories[i]);
        else if (part->moves)
            part->leeway = (float)LEEWAY * features->spacing;
        for (Kind kind = 0; kind < KINDS; kind++)
            plant(features, i, kind, inventories[i].lists[kind], inventories[i].counts[kind],
                  arena);
    }
    arena_free(&scratch);
    return !arena->failed;
}

static ClashPart part_for(const Collider *collider, Arena *arena) {
    ClashPart part = {.collider = collider,
                      .shape = collider->mesh.positions,
                      .moves = collider_moves(collider),
                      .point_count = collider->mesh.vertex_count,
                      .radius = (float)collider->radius};
    if (collider->shape == COLLIDER_MESH)
        return part;
    part.point_count = collider->shape == COLLIDER_BOX       ? 8
                       : collider->shape == COLLIDER_CAPSULE ? 2
                                                             : 1;
    Float3 *shape = ARENA_NEW(arena, Float3, part.point_count);
    Bounds core = {vec3_scale(collider->half_extents, -1), collider->half_extents};
    for (int i = 0; shape && i < part.point_count; i++)
        shape[i] = float3_from(bounds_corner(core, part.point_count == 2 ? 7 * i : i));
    part.shape = shape;
    return part;
}

bool features_build(Features *features, Sim *sim, Arena *arena) {
    const SimDef *spec = sim->spec;
    ClashPart *parts = ARENA_NEW(arena, ClashPart, spec->cloth_count + spec->collider_count);
    if (!parts)
        return false;
    *features = (Features){.parts = parts, .spacing = INFINITY};
    for (Body *body = sim->bodies; body < sim->bodies + spec->cloth_count; body++) {
        if (body->cloth->whole_surface)
            parts[features->part_count++] =
                (ClashPart){.body = body, .moves = true, .point_count = body->slot_count};
    }
    features->cloth_count = features->part_count;
    for (int i = 0; i < spec->collider_count; i++) {
        if (spec->colliders[i].shape != COLLIDER_PLANE)
            parts[features->part_count++] = part_for(&spec->colliders[i], arena);
    }
    for (int i = 0; i < features->part_count; i++) {
        parts[i].first_point = features->point_count;
        features->point_count += parts[i].point_count;
    }
    int count = features->point_count;
    features->rest = ARENA_NEW(arena, Float4, count);
    features->start = ARENA_NEW(arena, Float4, count);
    features->end = ARENA_NEW(arena, Float4, count);
    features->lightness = ARENA_NEW(arena, float, count);
    features->sliver = ARENA_NEW(arena, float, count);
    features->point_parts = ARENA_NEW(arena, int32_t, count);
    if (arena->failed)
        return false;
    for (int i = 0, part = 0; i < count; i++) {
        part += i == parts[part].first_point + parts[part].point_count;
        features->point_parts[i] = part;
    }
    features_place_colliders(features, 0, true);
    features_place_cloths(features, 0);
    for (int i = 0; i < count; i++)
        features->rest[i] = features->start[i] = features->end[i];
    return add_trees(features, arena);
}
