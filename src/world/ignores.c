#include "world/ignores.h"

#include "collision/mesh_query.h"
#include "mesh/topology.h"
#include "world/names.h"

static const double WORN = 0.02; // of a body's diagonal, within which cloth is on a part of it

// What a cloth ignores of one mesh.
typedef struct {
    const MeshFile *file;
    bool *polygons;       // of the parts
    bool *nodes;          // the joints
    const bool *vertices; // of limbs that sink too deep; may be NULL
} Omission;

typedef enum { TRIANGLE_KEPT, TRIANGLE_OF_PART, TRIANGLE_OF_JOINT } Fate;

static void mark_name(const Omission *omission, const char *name) {
    const Rig *rig = omission->file->model.rig;
    names_mark_part(&omission->file->model, name, omission->polygons);
    for (int i = 0; rig && i < rig->node_count; i++) {
        const RigNode *node = &rig->nodes[rig->order[i]];
        omission->nodes[rig->order[i]] |= (node->is_joint && strcmp(node->name, name) == 0) ||
                                          (node->parent >= 0 && omission->nodes[node->parent]);
    }
}

// A vertex belongs to the joints that have over half of its weight.
static bool follows_joints(const Omission *omission, int vertex) {
    const Rig *rig = omission->file->model.rig;
    double weight = 0;
    for (int k = 0; rig && k < rig->vertices[vertex].influence_count; k++) {
        Influence influence = rig->vertices[vertex].influences[k];
        weight += omission->nodes[rig->bones[influence.bone].node] ? influence.weight : 0;
    }
    return weight > 0.5 || (omission->vertices && omission->vertices[vertex]);
}

static Fate fate_of(const Omission *omission, int triangle) {
    const RepairedMesh *repaired = &omission->file->repaired;
    if (omission->polygons[repaired->polygon_of[triangle]])
        return TRIANGLE_OF_PART;
    for (int k = 0; k < 3; k++) {
        if (follows_joints(omission, repaired->welded.triangles[triangle].corner[k]))
            return TRIANGLE_OF_JOINT;
    }
    return TRIANGLE_KEPT;
}

static int find_hub(int32_t *hubs, int vertex) {
    while (hubs[vertex] != vertex)
        vertex = hubs[vertex] = hubs[hubs[vertex]];
    return vertex;
}

// Closes each stump that a joint leaves with a fan of triangles, so that cloth cannot fall in.
static void add_caps(Mesh *subset, const RepairedMesh *repaired, const Fate *fates, int32_t *hubs) {
    const Mesh *mesh = &repaired->welded;
    for (int i = 0; i < mesh->vertex_count; i++)
        hubs[i] = i;
    for (int pass = 0; pass < 2; pass++) {
        for (int side = 0; side < 3 * mesh->triangle_count; side++) {
            int twin = repaired->twin_edges[side];
            if (fates[side / 3] != TRIANGLE_KEPT || twin < 0 ||
                fates[twin / 3] != TRIANGLE_OF_JOINT)
                continue;
            int a = side_vertex(mesh, side, 1);
            int b = side_vertex(mesh, side, 2);
            int hub = find_hub(hubs, a);
            if (pass == 0)
                hubs[hub] = find_hub(hubs, b);
            else if (hub != a && hub != b)
                subset->triangles[subset->triangle_count++] = (Triangle){{b, a, hub}};
        }
    }
}

// Keeps the triangles that the cloth meets, and returns whether it ignores any.
static bool cut_mesh(Mesh *subset, const Omission *omission, Arena *scratch) {
    const RepairedMesh *repaired = &omission->file->repaired;
    int count = repaired->welded.triangle_count;
    Fate *fates = ARENA_NEW(scratch, Fate, count);
    int32_t *hubs = ARENA_NEW(scratch, int32_t, subset->vertex_count);
    subset->triangles = ARENA_NEW(scratch, Triangle, 4 * (size_t)count);
    subset->triangle_count = 0;
    if (scratch->failed)
        return false;
    for (int i = 0; i < count; i++) {
        if ((fates[i] = fate_of(omission, i)) == TRIANGLE_KEPT)
            subset->triangles[subset->triangle_count++] = repaired->welded.triangles[i];
    }
    bool ignores_any = subset->triangle_count < count;
    add_caps(subset, repaired, fates, hubs);
    return ignores_any;
}

// Returns the index of the collider that is this subset of another, or -1 if there is no room.
static int find_subset(World *world, int whole, Mesh subset) {
    SimDef *physics = &world->physics;
    Collider *colliders = (Collider *)physics->colliders;
    size_t bytes = (size_t)subset.triangle_count * sizeof(Triangle);
    int index = world->scene_collider_count;
    for (; index < physics->collider_count; index++) {
        const Mesh *own = &colliders[index].core.mesh;
        if (own->positions == subset.positions && own->triangle_count == subset.triangle_count &&
            memcmp(own->triangles, subset.triangles, bytes) == 0)
            return index;
    }
    int subsets = index - world->scene_collider_count;
    Triangle *triangles = ARENA_NEW(&world->arena, Triangle, subset.triangle_count);
    if (!triangles || world->scene.colliders[SHAPE_MESH].count + subsets == MAX_MESH_COLLIDERS)
        return -1;
    subset.triangles = memcpy(triangles, subset.triangles, bytes);
    world->collider_sources[index] = world->collider_sources[whole];
    colliders[index] = colliders[whole];
    colliders[index].core.mesh = subset;
    collider_complete(&colliders[index], &world->arena);
    return physics->collider_count++;
}

// One cloth's choice of what it meets.
typedef struct {
    World *world;
    const ClothDef *cloth;
    bool *meets;
    NameArray names;     // of parts and joints
    bool *const *sunken; // by collider: flags for the vertices of its sunken limbs, or NULL
    ShortString path;
    Report *report;
} Chooser;

// Whether the cloth starts on the flagged vertices, as a sleeve does.
static bool wears(const ClothDef *cloth, const Collider *body, const bool *vertices) {
    Transform start = collider_transform(body, 0);
    PosedMesh mesh = {&body->bvh, still_pose(body->core.mesh.positions)};
    double reach = WORN * vec3_length(bounds_size(collider_extent(body)));
    for (int i = 0; i < cloth->mesh.vertex_count; i++) {
        MeshPoint nearest;
        if (mesh_closest_point(&mesh,
                               transform_inverse_point(&start, vec3_from(cloth->mesh.positions[i])),
                               reach, &nearest) &&
            vertices[nearest.corners.corner[0]])
            return true;
    }
    return false;
}

// Takes a mesh from the colliders that a cloth meets, if it meets only some of it.
static void cut_collider(const Chooser *chooser, int whole) {
    World *world = chooser->world;
    const MeshFile *file = world->collider_sources[whole].file;
    const Collider *collider = &world->physics.colliders[whole];
    const bool *sunken = chooser->sunken[whole];
    Arena scratch = {0};
    Omission omission = {
        file, ARENA_NEW(&scratch, bool, file->model.polygons.count),
        ARENA_NEW(&scratch, bool, file->model.rig ? file->model.rig->node_count : 0),
        sunken && !wears(chooser->cloth, collider, sunken) ? sunken : NULL};
    for (int i = 0; i < chooser->names.count && !scratch.failed; i++)
        mark_name(&omission, chooser->names.items[i]);
    Mesh subset = collider->core.mesh;
    chooser->meets[whole] = !cut_mesh(&subset, &omission, &scratch);
    if (!chooser->meets[whole] && subset.triangle_count > 0) {
        int index = find_subset(world, whole, subset);
        if (index >= 0)
            chooser->meets[index] = true;
        else if (!world->arena.failed)
            report_error(chooser->report, STATUS_BAD_INPUT,
                         "%s: each choice of a mesh's parts and joints counts as a mesh, and the "
                         "limit is %d",
                         chooser->path.text, MAX_MESH_COLLIDERS);
    }
    world->arena.failed |= scratch.failed;
    arena_free(&scratch);
}

static void choose(Chooser *chooser, const SceneList *list, const NameArray *known) {
    World *world = chooser->world;
    memset(chooser->meets, true, (size_t)world->scene_collider_count);
    for (int i = 0; i < list->count; i++) {
        const char *name = ((const char **)list->items)[i];
        int collider = names_find_collider(world, name);
        if (collider >= 0)
            chooser->meets[collider] = false;
        else if ((name = names_resolve(known, name, chooser->path.text,
                                       "a collider such as \"mesh.0\", or a mesh's joint or part",
                                       chooser->report)))
            ARRAY_PUSH(&chooser->names, name);
    }
    for (int i = 0; i < world->scene_collider_count; i++) {
        if (chooser->meets[i] && world->collider_sources[i].file &&
            (chooser->names.count > 0 || chooser->sunken[i]))
            cut_collider(chooser, i);
    }
    world->arena.failed |= chooser->names.failed;
    ARRAY_FREE(&chooser->names);
}

// Returns whether any mesh has sunken limbs.
static bool find_sunken(World *world, bool **sunken, Arena *scratch) {
    bool any = false;
    for (int i = 0; i < world->scene_collider_count && !scratch->failed; i++) {
        const Collider *body = &world->physics.colliders[i];
        bool *flags =
            body->limbs.count > 0 ? ARENA_NEW(scratch, bool, body->core.mesh.vertex_count) : NULL;
        if (flags && limbs_mark_sunken(&body->limbs, &body->core.deformation, flags, scratch))
            sunken[i] = flags;
        any |= world->collider_sources[i].has_sunken_limb = sunken[i];
    }
    return any;
}

bool ignores_apply(World *world, Report *report) {
    Arena scratch = {0};
    bool **sunken = ARENA_NEW(&scratch, bool *, world->scene_collider_count);
    bool any = sunken && find_sunken(world, sunken, &scratch);
    world->arena.failed |= scratch.failed;
    for (int i = 0; i < world->scene.cloth.count; i++)
        any |= scene_cloth(&world->scene, i)->ignore.count > 0;
    NameArray known = {0};
    for (int i = 0; any && i < world->scene_collider_count; i++) {
        const MeshFile *file = world->collider_sources[i].file;
        if (file) {
            names_add_parts(&known, &file->model);
            names_add_joints(&known, &file->model);
        }
    }
    for (int i = 0; any && i < world->scene.cloth.count && !world->arena.failed; i++) {
        ClothDef *cloth = (ClothDef *)&world->physics.cloths[i];
        Chooser chooser = {
            world,
            cloth,
            ARENA_NEW(&world->arena, bool, world->scene_collider_count + MAX_MESH_COLLIDERS),
            .sunken = sunken,
            .path = scene_cloth_path(&world->scene, i),
            .report = report};
        STRING_APPEND(chooser.path, ".ignore");
        if (sunken && (cloth->meets = chooser.meets))
            choose(&chooser, &scene_cloth(&world->scene, i)->ignore, &known);
    }
    ARRAY_FREE(&known);
    arena_free(&scratch);
    return !world->arena.failed;
}
